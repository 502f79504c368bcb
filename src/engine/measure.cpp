#include "engine/measure.h"

#include "checks/evaluate.h"
#include "checks/proof.h"
#include "checks/selection.h"
#include "engine/child_runner.h"
#include "engine/run_collectives.h"
#include "engine/run_plan.h"
#include "engine/run_soak.h"
#include "os/interrupts.h"

namespace rocmcheck {
namespace {

Record with_runs(Record record, std::vector<Run> runs) {
  record.runs = std::move(runs);
  record.complete = record.complete && !was_interrupted();
  return record;
}

bool is_selected(const CheckId& id, const Setup& setup, const Selection& selection) {
  const auto checks = checks_to_run(selection, setup.request.level);
  const Check* check = find_check(id);
  return contains(checks, check) && contains(check->platforms, setup.platform) && concerns(*check, setup);
}

std::vector<Collective> selected_collectives(const Setup& setup, const Selection& selection) {
  std::vector<Collective> operations;
  for (const auto& name : names_of<Collective>()) {
    const Collective operation = parse_enum<Collective>(name).value();
    if (is_selected(check_of(operation), setup, selection)) operations.push_back(operation);
  }
  return operations;
}

std::unique_ptr<Meeting> join_job(const Setup& setup) {
  const Request& request = setup.request;
  if (!request.job || !setup.software.has_python_torch()) return nullptr;
  return std::make_unique<Meeting>(*request.job, working_devices(setup, {}).python_under({}),
                                   Seconds(2 * request.timeout));
}

// What takes all devices at once comes last, in the environment in which they worked.
void add_joint_runs(const Setup& setup, const Selection& selection, Meeting* meeting, const Progress& progress,
                    std::vector<Run>& runs) {
  const auto add = [&](Run run, const WorkingDevices& working) {
    run.conditions.change = working.change;
    run.complete = !was_interrupted();
    runs.push_back(std::move(run));
  };
  const std::vector<Collective> operations = selected_collectives(setup, selection);
  if (!runs.empty() && (meeting != nullptr || !operations.empty()) && !was_interrupted()) {
    const WorkingDevices working = working_devices(setup, runs);
    if (auto collectives = run_collectives(setup, working, operations, meeting, progress))
      add({.purpose = Purpose::collectives, .collectives = std::move(collectives)}, working);
  }
  if (setup.request.soak_seconds && !was_interrupted()) {
    const WorkingDevices working = working_devices(setup, runs);
    if (!working.devices.empty()) add({.purpose = Purpose::soak, .soak = run_soak(setup, working, progress)}, working);
  }
}

std::vector<Run> run_level(const Record& inspected, const Selection& selection, const Datasets& datasets,
                           const Progress& progress) {
  const Setup setup(inspected.request, inspected.inspection);
  const Plan plan = make_plan(setup);
  const auto show_findings = [&](const Run& so_far) {
    const Record partial = with_runs(inspected, {so_far});
    auto findings = evaluate_checks(Context(partial, selection.policy), selection).findings;
    // These are still to come.
    std::erase_if(findings, [](const Finding& one) { return one.id.matches_any_of({"soak.*", "collective.*"}); });
    progress.on_findings(findings);
  };
  const auto meeting = join_job(setup);
  // The runner holds a PyTorch of its own, which goes with it.
  std::vector<Run> runs = [&] {
    ChildRunner runner(setup, plan, datasets, progress, show_findings);
    return run_plan(setup, plan, selection, runner);
  }();
  add_joint_runs(setup, selection, meeting.get(), progress, runs);
  return runs;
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
