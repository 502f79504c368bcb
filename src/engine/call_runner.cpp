#include "engine/call_runner.h"

#include "base/json_codec.h"
#include "base/paths.h"
#include "engine/launch.h"
#include "engine/reset_watch.h"
#include "model/software.h"
#include "os/interrupts.h"

namespace rocmcheck {
namespace {

struct ReplayOrder {
  std::vector<Measurement> cases;
  int repeats = 1;
  bool prefers_rocblas = false;
  ROCMCHECK_FIELDS(cases, repeats, prefers_rocblas)
};

// The folder comes as an argument, since on PYTHONPATH it would start the watcher too.
constexpr const char* kStartReplay = "import sys; sys.path[0] = sys.argv.pop(); import rocmcheck_watcher.replay";

}  // namespace

Run CallRunner::run(const Conditions& conditions, std::span<const CaseId> cases) {
  // MIOpen compiles its kernels anew in an empty cache.
  constexpr int kAllowance = 5;
  constexpr int kLeastRepeats = 8;
  progress_.on_stage("Repeating the call with " + conditions.change.str());
  WatchFolder folder(settings_);
  const ReplayOrder order{mapped(cases, [&](const CaseId& id) { return calls_.at(id.label); }),
                          std::max(conditions.least_repeats, kLeastRepeats), conditions.prefers_rocblas};
  const std::string file = path_in(folder.path(), "order.json");
  or_reject(write_atomically(file, dump_json(encode(order))));

  Command command = launch_like(setup_.process);
  command.arguments = python_command(setup_.software.python->executable);
  append(command.arguments, {"-c", kStartReplay, file, folder.path()});
  command.environment = conditions.change.applied_to(command.environment);
  command.environment["ROCMCHECK_CHANGE"] = dump_json(encode(conditions.change));
  if (conditions.caches == Caches::empty) {
    for (const char* variable : kCacheVariables) command.environment[variable] = folder.path();
  }

  Run made{.conditions = conditions};
  const ResetWatch reset_watch;
  const Seconds limit(kAllowance * setup_.request.timeout);
  const auto child = Child::start(command);
  if (!child) return made;
  (*child)->receive(limit);
  const Ending ending = (*child)->end();
  for (const Measurement& measured : folder.take_measurements())
    made.results.push_back(
        {{"program.operators"_check, {}, measured.label}, result_of(measured, setup_.request.tolerances)});
  // An exception of Python's says nothing about the device, and leaves the case without a result.
  const bool did_return = ending.kind == EndingKind::exited && ending.code >= 0;
  if (made.results.size() < cases.size() && !did_return) {
    const CaseId& id = cases[made.results.size()];
    const OperatorName& name = calls_.at(id.label).operator_;
    made.results.push_back(
        {id, OperatorResult{.operator_ = name, .mishap = Mishap::from_ending(ending, name.str(), limit)}});
  }
  made.kernel_log = reset_watch.resets();
  made.complete = !was_interrupted();
  return made;
}

}  // namespace rocmcheck
