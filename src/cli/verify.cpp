// `rocmcheck verify`.

#include <chrono>

#include "base/paths.h"
#include "checks/judge.h"
#include "cli/config.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "cli/sources.h"
#include "engine/inspect.h"
#include "engine/verification.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

struct VerifySettings {
  DiagnosisSettings diagnosis;
  OutputSettings output{.is_for_standard_error = true};
  WatchSettings watch;
  std::optional<Seconds> duration;
};

// Its files are only read: the program is what runs.
Record inspect_for(const Strings& command, const Request& asked) {
  Request request = asked;
  request.level = Level::passive;
  Record record = or_reject(inspect_this_machine(request, {.command = command, .is_started_directly = true}));
  record.request.level = Level::standard;
  record.request.watches_program = true;
  return record;
}

WatchSettings watch_settings(const VerifySettings& settings) {
  WatchSettings watch = settings.watch;
  if (const auto& device = settings.diagnosis.request.torch_device) watch.device = device->str();
  if (settings.duration)
    watch.until = (std::chrono::system_clock::now().time_since_epoch() + *settings.duration) / Seconds(1);
  if (!watch.save_to.empty()) {
    watch.save_to = path_in(working_directory(), watch.save_to);
    or_reject(
        make_folders(watch.save_to).and_then([&] { return check_writable(path_in(watch.save_to, "tensors.pt")); }));
  }
  return watch;
}

int run_verify(const Strings& command, const VerifySettings& settings) {
  const DiagnosisSettings& diagnosis = settings.diagnosis;
  check_outputs(settings.output);
  const Record inspected = inspect_for(command, diagnosis.request);
  // The program has the terminal, so there is no line of progress to redraw.
  Progress progress;
  Strings said;
  progress.on_wrong = [&](const TorchDevice& device, const std::string& complaint) {
    if (diagnosis.verbosity >= 0 && !contains(said, complaint))
      say(text("{} on {}. The report follows at the end.", complaint, device));
    add_once(said, complaint);
  };
  progress.on_stage = [&](const std::string& stage) {
    if (diagnosis.verbosity >= 0) say(stage);
  };
  auto record = verify_program(inspected, command, watch_settings(settings), progress);
  if (!record) {
    say(record.error().message);
    return record.error().is_not_found() ? 127 : 126;
  }

  const int programs_status = record->runs.front().watch.value().exit_status;
  Subject subject = subject_of_this_machine(*record, diagnosis);
  if (!diagnosis.label.empty()) subject.name = diagnosis.label;
  const Report report = judge(std::make_shared<const Record>(std::move(*record)), diagnosis.selection, subject);
  deliver(report, settings.output, diagnosis.verbosity, diagnosis.redaction());
  const int status = exit_status(report, settings.output.fail_on);
  return status != 0 ? status : programs_status;
}

}  // namespace

Subcommand verify_command() {
  const auto settings = std::make_shared<VerifySettings>();
  DiagnosisSettings& diagnosis = settings->diagnosis;
  const Options own = {{"--for", "TIME", "End the watching after this long, such as 90s or 10m; the program goes on",
                        [settings](const auto& given) { settings->duration = duration_from(given); }},
                       {"--calls", "N", "End the watching after this many calls in each process",
                        [settings](const auto& given) { settings->watch.calls = whole_number<uint64_t>(given, 1); }},
                       text_option("--save-tensors", "DIR", "Save the inputs of calls that go wrong into this folder",
                                   settings->watch.save_to)};
  const Options shared = filtered(measuring_options(diagnosis), [](const Option& option) {
    return matches_any({"torch-device", "timeout"}, option.long_name());
  });
  Options of_output = output_options(settings->output);
  of_output.front().help = "The format of the report on standard error";
  return {.name = "verify",
          .operands = "-- COMMAND...",
          .summary = "Run your own program, and hold its operators against the CPU",
          .options = joined({own,
                             shared,
                             of_output,
                             {fail_on_option(settings->output), config_option(diagnosis.selection, diagnosis.request)},
                             privacy_options(diagnosis),
                             verbosity_options(diagnosis.verbosity)}),
          .run = [settings](const Strings& command) { return run_verify(command, *settings); },
          .passes_on_words = true};
}

}  // namespace rocmcheck
