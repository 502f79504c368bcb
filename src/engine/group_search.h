#pragma once

#include <functional>
#include <vector>

#include "model/collectives.h"

namespace rocmcheck {

// Runs groups that share no seat at the same time, and gives them back with their ranks' results. Gives nothing once
// no more can be run.
using RunRound = std::function<std::vector<GroupTrial>(std::vector<GroupTrial>, const std::vector<CollectiveCase>&)>;

struct GroupSearch {
  std::vector<Seat> seats;
  std::vector<CollectiveCase> cases;
  std::vector<EnvironmentChange> workarounds;
  bool retries_hangs = false;
};

// Runs all seats together and, after a fault, parts of them and the workarounds. Each choice follows from the results
// alone, so every task of a job makes the same.
std::vector<GroupTrial> try_groups(const GroupSearch& search, const RunRound& run_round);

}  // namespace rocmcheck
