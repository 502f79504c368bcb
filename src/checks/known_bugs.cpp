#include "checks/known_bugs.h"

#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/sightings.h"
#include "model/driver.h"
#include "model/gpu.h"
#include "model/software.h"
#include "model/system.h"

namespace rocmcheck {
namespace {

class Signs {
 public:
  void require(bool holds, std::string evidence) {
    all_hold_ = all_hold_ && holds;
    evidence_.push_back(std::move(evidence));
  }

  void require_version(const VersionRanges& ranges, std::string_view name, const std::string& spelling) {
    if (ranges.empty()) return;
    const auto version = Version::parse_with_build(spelling);
    const auto holds = [&](const VersionRange& range) { return range.holds(*version); };
    require(version && std::ranges::any_of(ranges, holds), text("{} {}", name, spelling));
  }

  bool all_hold() const { return all_hold_; }
  const Strings& evidence() const { return evidence_; }

 private:
  bool all_hold_ = true;
  Strings evidence_;
};

std::string spelled(const std::optional<Version>& version) { return version ? version->str() : ""; }

// With a nightly's date, which only the names of pip's packages keep.
std::string rocm_spelling(const Context& context) {
  Strings spellings;
  if (const Package* core = context.software.package("rocm-sdk-core")) spellings.push_back(core->version);
  if (context.software.torch)
    spellings.push_back(replace_all(local_label(context.software.torch->version), "rocm", ""));
  const auto* same =
      first_where(spellings, [&](const auto& one) { return context.rocm && Version::parse(one) == context.rocm; });
  return same != nullptr ? *same : spelled(context.rocm);
}

bool is_affected(const KnownBug& bug, const Gpu& gpu) {
  return bug.targets.empty() || (gpu.target && matches_any(bug.targets, gpu.target->str()));
}

void require_hardware(const KnownBug& bug, const Context& context, Signs& signs) {
  static const Gpu unknown;
  const auto index = context.gpu_in_question();
  const Gpu& gpu = index ? context.gpu(*index) : unknown;
  if (!bug.targets.empty()) signs.require(is_affected(bug, gpu), gpu.str());
  if (bug.least_gpus > 0) {
    const auto affected = filtered(context.chosen, [&](GpuIndex one) { return is_affected(bug, context.gpu(one)); });
    signs.require(affected.size() >= bug.least_gpus, count_of(affected.size(), "GPU"));
  }
  if (bug.beside_integrated) {
    const auto integrated =
        filtered(context.as_given.reachable, [&](GpuIndex one) { return context.gpu(one).integrated; });
    signs.require(!integrated.empty() && integrated != context.as_given.reachable,
                  "There is an integrated GPU and a card");
  }
  if (!bug.mes_firmware.empty()) {
    const uint64_t loaded = gpu.device.value_or(PciDevice{}).mes_firmware.value_or(0) & 0xfffU;
    signs.require(contains(bug.mes_firmware, loaded), text("MES firmware {:#x}", loaded));
  }
  if (bug.without_cwsr_size)
    signs.require(gpu.node && !gpu.node->reports_cwsr_size, "Its KFD node reports no cwsr_size");
}

void require_system(const KnownBug& bug, const Context& context, Signs& signs) {
  const Driver* driver = context.driver;
  // AMD's DKMS driver replaces the kernel's, with its bugs and its fixes.
  signs.require_version(bug.kernel, "Kernel",
                        driver != nullptr && driver->version.empty() ? context.system->kernel : "");
  signs.require_version(bug.driver, "amdgpu-dkms", driver != nullptr ? driver->version : "");
  if (bug.rootless_with_some_gpus) {
    const size_t given = context.as_given.reachable.size();
    signs.require(context.container != nullptr && context.container->rootless && given < context.gpus.size(),
                  text("A rootless container with {} of {}", given, count_of(context.gpus.size(), "GPU")));
  }
  if (!bug.log.empty()) {
    const LogLine* line = context.logged(bug.log);
    signs.require(line != nullptr, line == nullptr ? "" : "Kernel log: " + line->content);
  }
  for (const auto& [name, glob] : bug.variables) {
    const auto value = value_of(context.environment, name);
    signs.require(value && matches_glob(glob, *value), text("{} is set", name));
  }
}

void require_software(const KnownBug& bug, const Context& context, Signs& signs) {
  const Software& software = context.software;
  signs.require_version(bug.rocm, "ROCm", rocm_spelling(context));
  signs.require_version(bug.torch, "PyTorch", software.has_rocm_torch() ? software.torch->version : "");
  signs.require_version(bug.rocdxg, "librocdxg", software.wsl ? spelled(software.wsl->rocdxg_version) : "");
  for (const auto& [name, ranges] : bug.packages) {
    const Package* package = software.package(name);
    if (package == nullptr || ranges.empty()) {
      signs.require(package != nullptr, name);
    } else {
      signs.require_version(ranges, name, package->version);
    }
  }
  for (const auto& family : bug.libraries)
    signs.require(!loaded_copy(software.stack.libraries, family).empty(), text("{} is loaded", family));
  for (const auto& name : bug.missing_libraries) {
    signs.require(first_with(software.stack.unopened_libraries, &Library::name, name) != nullptr,
                  text("{} cannot be found", name));
  }
}

bool is_worked_around(const KnownBug& bug, const Environment& environment) {
  return !bug.set.empty() && EnvironmentChange{.set = bug.set}.effective_in(environment).empty();
}

Outcome with_notes(Outcome found, const std::vector<BugMatch>& notes) {
  for (const auto& [bug, evidence] : notes)
    found.evidence("Some programs meet this: {}. {} ({})", bug->title, bug->fix, evidence);
  return found;
}

}  // namespace

bool Sightings::show(const KnownBug& bug) const {
  return std::ranges::any_of(bug.messages, [&](const std::string& message) { return contains(messages, message); }) ||
         std::ranges::any_of(bug.symptoms, [&](Trouble symptom) { return contains(troubles, symptom); });
}

std::vector<BugMatch> bugs_that_apply(const Context& context, const CheckId& check) {
  std::vector<BugMatch> matches;
  // The others were all seen on Linux, and their cures are for that.
  if ((check.area() == "windows") != (context.windows != nullptr)) return matches;
  if (check.area() == "wsl" && context.wsl == nullptr) return matches;
  if (check.area() == "torch" && !context.software.has_rocm_torch()) return matches;
  const auto index = context.gpu_in_question();
  for (const KnownBug& bug : known_bugs(check)) {
    // Most are for other GPUs, which is quick to see.
    if ((index && !is_affected(bug, context.gpu(*index))) || is_worked_around(bug, context.environment)) continue;
    Signs signs;
    for (const auto require : {require_hardware, require_system, require_software}) {
      if (signs.all_hold()) require(bug, context, signs);
    }
    if (signs.all_hold()) matches.push_back({&bug, text("{}; see {}", join(signs.evidence(), "; "), bug.source)});
  }
  return matches;
}

std::vector<BugMatch> bugs_that_showed(const Context& context) {
  std::vector<BugMatch> shown;
  for (const CheckId& check : known_bug_checks())
    append(shown, filtered(bugs_that_apply(context, check),
                           [&](const BugMatch& one) { return has_shown(context, *one.bug); }));
  // One that hits most such machines is the likelier cause.
  std::ranges::stable_sort(shown, {}, [](const BugMatch& one) { return one.bug->reach; });
  return shown;
}

Advice bug_advice(const Context& context, const KnownBug& bug) {
  if (bug.set.empty()) return {Manual{bug.fix, {}, bug.needs}};
  return change_variables(context, {.set = bug.set}, bug.fix);
}

Outcome check_known_bugs(const Context& context, const CheckId& id) {
  std::vector<BugMatch> serious;
  std::vector<BugMatch> notes;
  for (const BugMatch& match : bugs_that_apply(context, id)) {
    const bool is_serious = match.bug->reach == Reach::most || has_shown(context, *match.bug);
    (is_serious ? serious : notes).push_back(match);
  }
  if (serious.empty()) {
    if (!notes.empty()) return with_notes(pass("No known bug hits ordinary use here"), notes);
    if (id == "driver.known_bugs"_check) return pass("No known-bad combination of kernel, firmware and ROCm");
    return not_applicable();
  }
  const KnownBug& first = *serious.front().bug;
  Outcome found = warn("{}", first.title).fix(bug_advice(context, first));
  for (const auto& [bug, evidence] : serious) {
    if (bug != &first) found.evidence("Also: {}. {}", bug->title, bug->fix);
    found.evidence("{}", evidence);
  }
  return with_notes(found, notes);
}

}  // namespace rocmcheck
