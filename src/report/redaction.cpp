#include "report/redaction.h"

#include "base/lists.h"
#include "fixes/wording.h"
#include "model/record.h"
#include "predict/runtime_view.h"
#include "report/other_folders.h"
#include "report/redactor.h"
#include "report/secrets.h"

namespace rocmcheck {
namespace {

// These hold what a program, the kernel or a check said, which can be anything.
const Strings kFreeText = {"output",      "detail",       "content",     "error",    "notes", "observations",
                           "step",        "evidence",     "summary",     "title",    "uuid",  "variable_steps",
                           "runtime_log", "python_stack", "application", "failures", "host",  "hosts"};
// These are rocmcheck's own words, or the policy's.
const Strings kOwnText = {"pattern", "label", "reproducer", "waiver"};

// Passes every text in a structure through a cleaner. Any other text that is no path is a name that checks compare,
// such as a package's, and stays.
class TextWalker {
 public:
  // Without a redactor, only secrets are masked.
  explicit TextWalker(const Redactor* redactor, Strings hidden = {})
      : redactor_(redactor), hidden_(std::move(hidden)) {}

  template <class T>
  void walk(T& value, bool is_free_text = false) const {
    if constexpr (std::is_same_v<T, std::string>) {
      if (is_free_text || has_text(value, "/") || has_text(value, "\\")) value = clean(value);
    } else if constexpr (std::is_same_v<T, Environment>) {
      for (auto& [name, setting] : value) setting = is_free_text ? clean(setting) : clean_value(name, setting);
    } else if constexpr (Reflected<T>) {
      // An application is named after its folder.
      if constexpr (std::is_same_v<T, Origin> || std::is_same_v<T, ApplicationEntry>) value.name = clean(value.name);
      auto name = field_names<T>().begin();
      // A step's differences and commands hold names and values from the machine.
      constexpr bool kIsAllFree = std::is_same_v<T, StepEntry>;
      value.visit_fields([&](auto&... field) { (walk_field(*name++, field, kIsAllFree), ...); });
    } else if constexpr (IsVariant<T>) {
      std::visit([&](auto& held) { walk(held); }, value);
    } else if constexpr (IsOptional<T>) {
      if (value) walk(*value, is_free_text);
    } else if constexpr (IsMap<T>) {
      for (auto& [key, item] : value) walk(item);
    } else if constexpr (std::ranges::range<T>) {
      for (auto& item : value) walk(item, is_free_text);
    }
  }

 private:
  template <class T>
  void walk_field(const std::string& name, T& field, bool is_free_text) const {
    if constexpr (!std::is_scalar_v<T>) {
      if (!contains(kOwnText, name)) walk(field, is_free_text || contains(kFreeText, name));
    }
  }

  std::string clean(const std::string& said) const {
    if (said.empty()) return said;
    return redactor_ != nullptr ? redactor_->clean(by_last_folder(said, hidden_)) : mask_secrets(said);
  }

  std::string clean_value(const std::string& variable, const std::string& value) const {
    return redactor_ != nullptr ? redactor_->clean_value(variable, by_last_folder(value, hidden_))
                                : mask_secrets(value);
  }

  const Redactor* redactor_;
  Strings hidden_;
};

// None for root and the accounts of services.
Strings names_of_person(const Process& process) {
  constexpr uint32_t kFirstPerson = 1000;
  Strings names;
  if (process.uid.value_or(kFirstPerson) >= kFirstPerson) {
    names = process.login_names;
    add_once(names, process.user);
  }
  const bool is_known_by_home_only = process.user.empty() && process.uid >= kFirstPerson;
  if (process.home.starts_with("/home/") || has_drive(process.home) || is_known_by_home_only)
    add_once(names, file_name(trim(process.home, "/")));
  std::erase_if(names, [](const std::string& name) { return name.empty() || name == "root" || name.starts_with('$'); });
  return names;
}

void add_reader(const Process& reader, Identity& identity) {
  const std::string invoker = value_or_empty(reader.environment, "SUDO_USER");
  const bool is_under_sudo = !invoker.empty() && invoker != "root" && invoker != "$USER";
  if (is_under_sudo) identity.own_names = {invoker};
  for (const auto& name : names_of_person(reader)) add_once(identity.own_names, name);
  // Whoever pastes a command is no longer under sudo.
  const bool is_roots = is_under_sudo && trim(reader.home, "/") == "root";
  if (is_absolute(reader.home) && !is_roots) identity.home = reader.home;
}

void add_stranger(const Process& process, Identity& identity) {
  if (process.is_readers()) return;
  const Strings names =
      filtered(names_of_person(process), [&](const auto& name) { return !contains(identity.own_names, name); });
  for (const auto& name : names) add_once(identity.other_people, name);
  if (!names.empty() && process.home.starts_with('/')) add_once(identity.other_homes, process.home);
}

Identity identity_in(const Record& record) {
  const Setup setup(record.request, record.inspection);
  // An image's users and folders are nobody's.
  if (setup.system == nullptr) return {};
  const RuntimeView view = predict_runtime(setup, setup.environment);
  Identity identity{.host_name = setup.system->host_name,
                    .gpu_uuids = mapped(setup.gpus, [](const Gpu& gpu) { return gpu.node ? gpu.node->uuid : ""; }),
                    .offered_to_rocr = mapped(view.reachable, &GpuIndex::value),
                    .offered_to_hip = mapped(view.hsa, &GpuIndex::value)};
  const Process& process = setup.process;
  add_reader(process.is_readers() ? process : record.inspection.reader.value_or(Process{}), identity);
  for (const Application& application : record.inspection.applications) add_stranger(application.process, identity);
  return identity;
}

// A build step can hold any secret, so only those that a finding quotes are kept.
void forget_steps(ImageHistory& history, const QuotedSteps& quoted) {
  for (size_t layer = 0; layer < history.layers.size(); ++layer) {
    if (!contains(quoted.layers, layer)) history.layers[layer].step.clear();
  }
  std::erase_if(history.variable_steps, [&](const auto& entry) { return !contains(quoted.variables, entry.first); });
}

Record without_names(Record record, const QuotedSteps& quoted) {
  Inspection& inspection = record.inspection;
  inspection.reader.reset();
  if (auto* native = std::get_if<LinuxPlatform>(&inspection.platform)) native->system.host_name.clear();
  if (auto* wsl = std::get_if<WslPlatform>(&inspection.platform)) wsl->system.host_name.clear();
  if (auto* windows = std::get_if<WindowsPlatform>(&inspection.platform)) windows->system.host_name.clear();
  if (auto* image = std::get_if<ImagePlatform>(&inspection.platform)) forget_steps(image->history, quoted);
  for (Application& application : inspection.applications) {
    Process& process = application.process;
    process.user.clear();
    process.login_names.clear();
    if (process.environment.contains("SUDO_USER")) process.environment["SUDO_USER"] = "$USER";
  }
  return record;
}

// Commands are worded anew from their cleaned actions, so that they are still quoted rightly.
void clean_finding(Finding& finding, const TextWalker& walker) {
  std::optional<Fix> fix = std::exchange(finding.fix, std::nullopt);
  walker.walk(finding);
  if (!fix) return;
  // Release 0.1.0 saved only the wording.
  if (fix->actions.empty()) {
    walker.walk(fix);
    finding.fix = fix;
    return;
  }
  walker.walk(fix->actions);
  finding.fix = word_fix(std::move(fix->actions), fix->shell);
}

Report with_clean_text(Report report, const TextWalker& walker) {
  for (Finding& finding : report.findings) clean_finding(finding, walker);
  if (report.fixing) {
    for (Finding& finding : report.fixing->left) clean_finding(finding, walker);
    walker.walk(report.fixing->steps);
    walker.walk(report.fixing->applications);
    walker.walk(report.fixing->to_restart, true);
  }
  walker.walk(report.overview.fix_command);
  walker.walk(report.applications);
  walker.walk(report.environment);
  walker.walk(report.coverage);
  walker.walk(report.overview.tested_under);
  walker.walk(report.overview.python);
  walker.walk(report.overview.variables);
  report.record.reset();
  return report;
}

}  // namespace

Report with_secrets_masked(const Report& report) { return with_clean_text(report, TextWalker(nullptr)); }

std::string host_name_in(const Report& report) { return identity_in(*report.record).host_name; }

Report redacted(const Report& report, bool with_record) {
  const Redactor redactor(identity_in(*report.record));
  const TextWalker walker(&redactor, folders_to_hide(*report.record));
  Report safe = with_clean_text(report, walker);
  if (!with_record) return safe;
  Record record = without_names(*report.record, report.quoted_steps);
  walker.walk(record);
  safe.record = std::make_shared<const Record>(std::move(record));
  return safe;
}

}  // namespace rocmcheck
