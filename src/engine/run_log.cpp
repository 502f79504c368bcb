#include "engine/run_log.h"

#include "checks/proof.h"

namespace rocmcheck {

const Run& RunLog::run(Purpose purpose, const Conditions& conditions, const std::vector<CaseId>& cases) {
  static const Run never_made{.complete = false};
  if (was_interrupted()) return never_made;
  if (std::ranges::any_of(runs_, [&](const Run& earlier) { return bars_more_work(earlier, request_.retry_hangs); }))
    return leave_untried(purpose, conditions, TrialOutcome::untried_after_hang);
  Run made = runner_.run(conditions, cases);
  made.purpose = purpose;
  made.asked = cases;
  return runs_.emplace_back(std::move(made));
}

const Run& RunLog::leave_untried(Purpose purpose, const Conditions& conditions, TrialOutcome why) {
  return runs_.emplace_back(
      Run{.purpose = purpose, .conditions = conditions, .complete = !was_interrupted(), .bare = BareOutcome{why}});
}

}  // namespace rocmcheck
