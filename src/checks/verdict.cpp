#include "checks/verdict.h"

#include "checks/grading.h"
#include "checks/group_review.h"
#include "checks/review.h"
#include "checks/selection.h"

namespace rocmcheck {
namespace {

// All cases of the selected checks of that suite, on each device that programs would get under the change.
std::vector<CaseId> cases_of(Suite suite, const Context& context, const Selection& selection,
                             const EnvironmentChange& change) {
  std::vector<std::optional<GpuIndex>> devices;
  if (context.request.torch_device) devices.emplace_back();
  const RuntimeView view = view_under(context, change);
  for (const GpuIndex gpu : context.chosen) {
    const bool is_hidden = change.set.contains(kHipFilter) && !contains(view.hip, gpu);
    if (!is_hidden) devices.emplace_back(gpu);
  }
  std::vector<CaseId> cases;
  for (const Check* check : selected_checks(selection, context.request.level)) {
    if (check->suite != suite || is_skipped(*check, selection)) continue;
    for (const auto device : devices) cases.push_back({check->id, device});
  }
  return cases;
}

// A probe kernel that could not be compiled takes nothing away from what PyTorch has shown.
bool has_open_questions(const Run& run, const Tolerances& tolerances) {
  return std::ranges::any_of(graded_results(run, tolerances), [](const Graded& one) {
    const bool is_untested = one.grade == Grade::untested && one.result->as<HipTest>() == nullptr;
    return is_untested || one.grade >= Grade::undecided;
  });
}

// What is blocked by a cause in the files is not shown to work, however it did in the run.
bool has_blocked_workload(const Context& context, const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    if (!finding.blocked_by || find_check(finding.id)->suite != Suite::model) return false;
    if (finding.gpu && context.is_hidden_by_remedy(*finding.gpu)) return false;
    return is_judged_from_files(*finding.blocked_by);
  });
}

Verified how_far_proven(const Run& run, const Context& context, const Selection& selection,
                        const std::vector<Finding>& findings) {
  if (context.request.watches_program) return Verified::no;
  if (context.computes_on_cpu() || context.request.level == Level::passive) return Verified::no;
  if (run.bare) return run.bare->ran_workloads ? Verified::workloads : Verified::kernel;
  const Tolerances& tolerances = context.request.tolerances;
  const auto is_proven = [&](Suite suite) {
    return prove(run, cases_of(suite, context, selection, run.conditions.change), tolerances) == Proof::passed;
  };
  if (run.complete && is_proven(Suite::model) && !has_open_questions(run, tolerances) &&
      !has_blocked_workload(context, findings))
    return Verified::workloads;
  return is_proven(Suite::probe_kernel) ? Verified::kernel : Verified::no;
}

}  // namespace

Status verdict_of(const std::vector<Finding>& findings) {
  Status verdict = Status::pass;
  for (const Finding& finding : findings) {
    if (!finding.waiver) verdict = std::max(verdict, finding.status);
  }
  return verdict;
}

Summary summary_of(const std::vector<Finding>& findings) {
  const auto count = [&](Status status) {
    return static_cast<int>(std::ranges::count(findings, status, &Finding::status));
  };
  return {count(Status::pass), count(Status::warn), count(Status::fail), count(Status::skip), count(Status::error)};
}

EnvironmentEntry working_environment(const Context& context, const Selection& selection,
                                     const std::vector<Finding>& findings) {
  const auto& cure = context.review->cure;
  EnvironmentChange change = cure ? cure->change : context.change;
  if (const Collectives* collectives = context.review->collectives) {
    if (const GroupTrial* curing = curing_trial(*collectives)) change = change.then(curing->change);
  }
  change = change.effective_in(context.environment);
  // Where it takes empty caches or luck, these variables alone have proven no more than the run that failed.
  const Run& proving = cure && cure->is_whole() ? *cure->confirmation : context.run;
  return {change.set, change.unset, how_far_proven(proving, context, selection, findings)};
}

}  // namespace rocmcheck
