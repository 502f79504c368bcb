#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/collectives.h"
#include "workloads/executors/executor.h"

// The cases of the collectives, and one rank's way through them.
namespace rocmcheck {

// One small all-reduce or, at the full level, sizes that cross each change of RCCL's protocol.
std::vector<CollectiveCase> collective_cases(const std::vector<Collective>& operations, bool is_full, size_t ranks);

struct RankPlan {
  std::string place;  // Of the store on which the ranks meet, as JSON.
  std::string key;    // Of this group in it.
  size_t rank = 0;
  size_t ranks = 0;
  Seconds start_limit;
  Seconds step_limit;
};

// It goes on after a wrong result, as the other ranks do, and stops at a mishap.
RankResult run_rank(Executor& executor, const RankPlan& plan, const std::vector<CollectiveCase>& cases);

}  // namespace rocmcheck
