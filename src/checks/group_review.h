#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "checks/proof.h"
#include "model/collectives.h"

// What the trials of groups show: whether one passed, and which GPU, node or link is to blame.
namespace rocmcheck {

// The rank whose mishap came first, and so brought on the others'. Null if there is none.
const RankResult* first_to_stop(const GroupTrial& trial);
bool has_hung(const GroupTrial& trial);
Proof prove_collective(const GroupTrial& trial, Collective operation);
// Of a collective that passed, that of the slowest rank.
CollectiveTally slowest_tally(const GroupTrial& trial, Collective operation);
// The first case of each collective that went wrong.
std::vector<CollectiveCase> failed_cases(const GroupTrial& trial);
// After a hang, the few that never came as far as the rest.
Seats laggards_of(const GroupTrial& trial);

// What is held against each other: the nodes, or the GPUs where they are all on one.
std::vector<Seats> units_of(const Seats& group, const std::vector<Seat>& seats);
Seats united(const Seats& one, const Seats& other);

struct Suspects {
  std::vector<Seats> units;                    // That fail alone, or with every partner.
  std::vector<std::pair<Seats, Seats>> links;  // That fail together, and not otherwise.
  size_t pairs_passed = 0;
  size_t pairs_failed = 0;
};
// A node that fails by itself is narrowed down to its GPUs.
Suspects suspects_in(const Collectives& collectives, const Seats& group, Collective operation);

// The trial of a workaround that passed, where the control failed. Null if there is none.
const GroupTrial* curing_trial(const Collectives& collectives);

}  // namespace rocmcheck
