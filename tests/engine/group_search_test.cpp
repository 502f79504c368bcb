#include "engine/group_search.h"

#include <gmock/gmock.h>

#include "base/lists.h"
#include "checks/group_review.h"

namespace rocmcheck {
namespace {

// Two nodes of that many GPUs, or one, whose all-reduce is wrong in the groups that `is_bad` picks.
Collectives searched(int nodes, int gpus, const std::function<bool(const GroupTrial&)>& is_bad) {
  Collectives collectives;
  for (int node = 0; node < nodes; ++node)
    collectives.attendees.push_back({node, node, "", std::vector<Seat>(static_cast<size_t>(gpus), {node, node})});
  const auto run_round = [&](std::vector<GroupTrial> groups, const std::vector<CollectiveCase>& cases) {
    for (GroupTrial& group : groups) {
      CollectiveTally tally{.cases = 1, .is_finished = true};
      if (is_bad(group)) tally.first_wrong = cases.front();
      for (const size_t seat : group.seats) group.ranks.push_back({seat, {tally}});
    }
    return groups;
  };
  const EnvironmentChange workaround{.set = {{"NCCL_P2P_DISABLE", "1"}}};
  collectives.trials = try_groups({collectives.seats(), {CollectiveCase{}}, {workaround}}, run_round);
  return collectives;
}

Suspects suspects_of(const Collectives& collectives) {
  return suspects_in(collectives, collectives.trials.front().seats, Collective::all_reduce);
}

TEST(GroupSearch, FindsAnyOneOfEightGpus) {
  for (size_t bad = 0; bad < 8; ++bad) {
    const Suspects found = suspects_of(searched(1, 8, [&](const auto& group) { return contains(group.seats, bad); }));
    EXPECT_EQ(found.units, std::vector<Seats>{{bad}});
    EXPECT_TRUE(found.links.empty());
  }
}

TEST(GroupSearch, FindsAnyLinkAmongSeven) {
  for (size_t one = 0; one < 7; ++one) {
    for (size_t other = one + 1; other < 7; ++other) {
      const auto uses_link = [&](const auto& group) {
        return contains(group.seats, one) && contains(group.seats, other);
      };
      const Suspects found = suspects_of(searched(1, 7, uses_link));
      EXPECT_TRUE(found.units.empty());
      EXPECT_THAT(found.links, testing::ElementsAre(std::pair(Seats{one}, Seats{other})));
    }
  }
}

TEST(GroupSearch, FindsTheGpuWithinTheBadNode) {
  const auto has_seat = [](const GroupTrial& group) { return contains(group.seats, size_t{6}); };
  EXPECT_EQ(suspects_of(searched(2, 4, has_seat)).units, std::vector<Seats>{{6}});
}

TEST(GroupSearch, WhatFailsEverywhereBlamesNoGpuAndMayHaveACure) {
  const Collectives collectives = searched(1, 4, [](const GroupTrial& group) { return group.change.empty(); });
  EXPECT_TRUE(suspects_of(collectives).units.empty() && suspects_of(collectives).links.empty());
  EXPECT_NE(curing_trial(collectives), nullptr);
}

TEST(GroupSearch, AFaultThatDoesNotReturnHasNoCure) {
  const auto at_first = [](const GroupTrial& group) { return group.purpose == GroupPurpose::whole; };
  EXPECT_EQ(curing_trial(searched(1, 4, at_first)), nullptr);
}

}  // namespace
}  // namespace rocmcheck
