#include "engine/measure.h"

#include "checks/evaluate.h"
#include "checks/proof.h"
#include "engine/child_runner.h"
#include "engine/run_plan.h"
#include "os/interrupts.h"

namespace rocmcheck {
namespace {

Record with_runs(Record record, std::vector<Run> runs) {
  record.runs = std::move(runs);
  record.complete = record.complete && !was_interrupted();
  return record;
}

std::vector<Run> run_level(const Record& inspected, const Selection& selection, const Datasets& datasets,
                           const Progress& progress) {
  const Setup setup(inspected.request, inspected.inspection);
  const Plan plan = make_plan(setup);
  const auto show_findings = [&](const Run& so_far) {
    const Record partial = with_runs(inspected, {so_far});
    progress.on_findings(evaluate_checks(Context(partial, selection.policy), selection).findings);
  };
  ChildRunner runner(setup, plan, datasets, progress, show_findings);
  return run_plan(setup, plan, selection, runner);
}

void measure_others(Record& record, const Selection& selection, const Datasets& datasets, const Progress& progress) {
  const auto is_last = [&](const Run& run) { return bars_more_work(run, record.request.retry_hangs); };
  bool has_hung = std::ranges::any_of(record.runs, is_last);
  for (size_t i = 1; i < record.inspection.applications.size(); ++i) {
    if (was_interrupted() || has_hung) break;
    if (!can_be_measured(record, i)) continue;
    Record view = record.of_application(i);
    view.request.level = record.request.level;
    progress.on_stage("Testing " + view.inspection.main_application().origin.name);
    record.runs_of_others.push_back({i, run_level(view, selection, datasets, progress)});
    has_hung = has_hung || std::ranges::any_of(record.runs_of_others.back().runs, is_last);
  }
  record.complete = record.complete && !was_interrupted();
}

}  // namespace

bool can_be_measured(const Record& record, size_t other) {
  const Setup machine(record.request, record.inspection);
  const Application& application = record.inspection.applications.at(other);
  const bool is_for_rocm = application.software.has_rocm_torch() || application.software.stack.ggml;
  const bool is_open = machine.driver == nullptr || machine.driver->kfd.access == Access::granted;
  return is_for_rocm && is_open && application.process.root.empty();
}

Result<Record> measure(const Record& inspected, const Selection& selection, const Progress& progress) {
  const Request& request = inspected.request;
  const bool needs_data = request.level >= Level::standard || !request.data.empty();
  const auto datasets = needs_data ? load_datasets(request.data, request.seed) : Datasets{};
  if (!datasets && !was_interrupted()) return failure(datasets.error());
  if (request.level == Level::passive || was_interrupted()) return with_runs(inspected, {});

  Record record = with_runs(inspected, run_level(inspected, selection, *datasets, progress));
  if (request.all_apps) measure_others(record, selection, *datasets, progress);
  return record;
}

}  // namespace rocmcheck
