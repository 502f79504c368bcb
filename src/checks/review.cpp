#include "checks/review.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

const Run& judged_run(const std::vector<Run>& runs, const Tolerances& tolerances) {
  static const Run blank;
  if (runs.empty()) return blank;
  for (const Run& run : std::span(runs).subspan(1)) {
    if (run.purpose == Purpose::level && mends(run, runs.front(), tolerances)) return run;
  }
  return runs.front();
}

Trial as_trial(const Run& run, const Tolerances& tolerances) {
  Trial trial{run.purpose, run.conditions.change, run.conditions.prefers_rocblas, outcome_of(run, tolerances)};
  if (run.bare) {
    trial.failed_check = run.bare->failed_check;
  } else if (const auto faults = faults_in(run, tolerances); !faults.empty()) {
    trial.failed_check = faults.front().id.check;
  }
  return trial;
}

const Run* control_with(const std::vector<Run>& runs, Caches caches, Proof proof, const Tolerances& tolerances) {
  return first_where(runs, [&](const Run& run) {
    return run.purpose == Purpose::control && run.conditions.caches == caches &&
           prove(run, run.asked, tolerances) == proof;
  });
}

// A cure passes the cases that failed, where a run that differs in nothing else still fails.
std::optional<Cure> cure_shown_by(const Run& confirmation, const Run& judged, const std::vector<Run>& runs,
                                  const Tolerances& tolerances) {
  if (!mends(confirmation, judged, tolerances)) return std::nullopt;
  const Conditions& conditions = confirmation.conditions;
  Cure cure{conditions.change, conditions.change == judged.conditions.change && !conditions.prefers_rocblas,
            &confirmation};
  // Format 1 kept the conclusion, and none of the runs behind it.
  if (confirmation.bare) return cure;
  const Caches caches_of_control = cure.is_empty_caches ? Caches::own : confirmation.conditions.caches;
  if (cure.is_empty_caches && confirmation.conditions.caches != Caches::empty) return std::nullopt;
  const Run* control = control_with(runs, caches_of_control, Proof::failed, tolerances);
  if (control == nullptr) return std::nullopt;
  cure.uncontrolled =
      filtered(control->asked, [&](const CaseId& id) { return prove(*control, id, tolerances) == Proof::passed; });
  return cure;
}

}  // namespace

TrialOutcome outcome_of(const Run& run, const Tolerances& tolerances) {
  if (run.bare) return run.bare->outcome;
  if (endangered_gpu(run)) return TrialOutcome::hung;
  if (!faults_in(run, tolerances).empty()) return TrialOutcome::failed;
  if (prove(run, run.asked, tolerances) == Proof::passed) return TrialOutcome::passed;
  return TrialOutcome::undecided;
}

Review review_runs(const std::vector<Run>& runs, const Tolerances& tolerances) {
  const Run& judged = judged_run(runs, tolerances);
  Review review{.judged = &judged, .faults = faults_in(judged, tolerances)};
  for (const Run& run : runs) {
    if (run.collectives) review.collectives = &*run.collectives;
    if (run.soak) review.soak = &*run.soak;
    if (&run == &judged || run.purpose == Purpose::control || run.purpose >= Purpose::collectives) continue;
    if (run.purpose == Purpose::level) {
      review.alternatives.push_back(as_trial(run, tolerances));
      continue;
    }
    review.trials.push_back(as_trial(run, tolerances));
    if (run.purpose == Purpose::confirmation && !review.cure)
      review.cure = cure_shown_by(run, judged, runs, tolerances);
  }
  review.did_not_recur = control_with(runs, judged.conditions.caches, Proof::passed, tolerances) != nullptr;
  return review;
}

}  // namespace rocmcheck
