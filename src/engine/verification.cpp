#include "engine/verification.h"

#include "base/paths.h"
#include "checks/grading.h"
#include "checks/proof.h"
#include "engine/call_runner.h"
#include "engine/cure_search.h"
#include "os/foreground.h"
#include "os/interrupts.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

// Keeps the worst measurement of each call.
class WatchedResults {
 public:
  WatchedResults(const Tolerances& tolerances, const Progress& progress)
      : tolerances_(tolerances), progress_(progress) {}

  void add(const std::vector<Measurement>& measurements) {
    for (const Measurement& measured : measurements) {
      const CaseResult result{{"program.operators"_check, {}, measured.label}, result_of(measured, tolerances_)};
      const Grade grade = grade_of(result, tolerances_);
      const auto [place, is_new] = places_.try_emplace(measured.label, results.size());
      if (is_new) results.push_back(result);
      if (grade < Grade::suspect || (!is_new && grade <= grade_of(results[place->second], tolerances_))) continue;
      results[place->second] = result;
      notable[measured.label] = measured;
      if (grade == Grade::wrong)
        progress_.on_wrong(TorchDevice::parse(measured.device).value_or(TorchDevice{}),
                           text("{} goes wrong", measured.operator_));
    }
  }

  // Kernels run behind the program, but the watcher waits for most.
  void add_crash(Measurement in_flight, const Ending& ending) {
    in_flight.error_message = "the program " + ending.str();
    OperatorResult result = result_of(in_flight, tolerances_);
    result.mishap.value().kind = MishapKind::crash;
    results.push_back({{"program.operators"_check, {}, in_flight.label}, result});
    if (!in_flight.device.empty()) notable[in_flight.label] = in_flight;
  }

  std::vector<CaseResult> results;
  std::map<std::string, Measurement> notable;

 private:
  const Tolerances& tolerances_;
  const Progress& progress_;
  std::map<std::string, size_t> places_;
};

// As opposed to being stopped by somebody.
bool has_crashed(const Ending& ending) {
  constexpr std::array kFaults = {4, 6, 7, 8, 11};
  constexpr int kShellsOffset = 128;
  constexpr auto kCtrlCOnWindows = static_cast<int>(0xC000013A);
  if (ending.kind == EndingKind::signalled) return contains(kFaults, ending.code);
  return contains(kFaults, ending.code - kShellsOffset) || (ending.code < -1 && ending.code != kCtrlCOnWindows);
}

void search_on_calls(Record& record, const WatchedResults& watched, const WatchSettings& settings,
                     const Progress& progress) {
  const Setup setup(record.request, record.inspection);
  const auto& software = setup.software;
  // The workarounds are ROCm's settings. And the calls can only be repeated in the Python that made them.
  if (!software.has_rocm_torch() || !software.python || settings.device == "cpu") return;
  Run failed = record.runs.front();
  std::erase_if(failed.results, [&](const CaseResult& result) {
    const auto found = watched.notable.find(result.id.label);
    return found == watched.notable.end() || found->second.recipe.empty();
  });
  failed.asked = mapped(faults_in(failed, record.request.tolerances), &Fault::id);
  if (failed.asked.empty()) return;

  CallRunner runner(setup, watched.notable, settings, progress);
  RunLog log(runner, record.request);
  search_cure({.environment = setup.environment,
               .budget = Seconds(60 + (3 * record.request.timeout)),
               .can_call_python = true,
               .has_hsa = setup.windows == nullptr},
              failed, log);
  append(record.runs, log.runs());
}

}  // namespace

Result<Record> verify_program(Record inspected, const Strings& command, const WatchSettings& settings,
                              const Progress& progress) {
  WatchFolder folder(settings);
  WatchedResults watched(inspected.request.tolerances, progress);
  const auto ending = run_in_foreground({command, folder.leading_to_watcher(current_environment())},
                                        [&] { watched.add(folder.take_measurements()); });
  if (!ending) return failure(ending.error());
  watched.add(folder.take_measurements());
  if (has_crashed(*ending)) {
    for (const Measurement& call : folder.left_in_flight()) watched.add_crash(call, *ending);
  }

  Watch watch = folder.totals();
  watch.program = file_name(typed_path(command.front()));
  watch.device = settings.device;
  watch.exit_status = ending->kind == EndingKind::signalled ? 128 + ending->code : ending->code;
  for (const auto& [label, measured] : watched.notable) watch.sites.push_back(measured.site());
  inspected.runs = {{.asked = {{"program.operators"_check}}, .results = watched.results, .watch = watch}};

  // Ctrl-C is how a server ends. Only one from here on interrupts rocmcheck.
  catch_interrupts();
  search_on_calls(inspected, watched, settings, progress);
  return inspected;
}

}  // namespace rocmcheck
