#pragma once

#include "base/seconds.h"
#include "engine/run_log.h"

namespace rocmcheck {

struct CureSearch {
  Environment environment;                            // The user's.
  std::vector<EnvironmentChange> other_environments;  // Of the plan, to be tried after the workarounds.
  Seconds budget = Seconds::max();                    // After which no further trial starts.
  bool can_call_python = false;
  bool has_hsa = true;
};

// Looks for conditions under which the faults of `failed` go away, and adds the runs that show it to the log: a
// control, a trial for each candidate, and the whole level again under what helped. review_runs() draws the conclusion.
void search_cure(const CureSearch& search, const Run& failed, RunLog& log);

}  // namespace rocmcheck
