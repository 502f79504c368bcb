#include "checks/group_review.h"

#include <map>

#include "base/lists.h"

namespace rocmcheck {
namespace {

const CollectiveTally* tally_of(const RankResult& rank, Collective operation) {
  return first_with(rank.tallies, &CollectiveTally::operation, operation);
}

// Undecided for a part that was not tried.
Proof proof_of_part(const Collectives& collectives, const Seats& part, Collective operation) {
  const GroupTrial* trial = first_with(collectives.trials, &GroupTrial::seats, part);
  return trial != nullptr ? prove_collective(*trial, operation) : Proof::undecided;
}

Suspects suspects_by_pairs(const Collectives& collectives, const std::vector<Seats>& units, Collective operation) {
  Suspects found;
  std::vector<std::vector<Proof>> of_unit(units.size());
  for (size_t one = 0; one < units.size(); ++one) {
    for (size_t other = one + 1; other < units.size(); ++other) {
      const Proof proof = proof_of_part(collectives, united(units[one], units[other]), operation);
      of_unit[one].push_back(proof);
      of_unit[other].push_back(proof);
      if (proof == Proof::passed) ++found.pairs_passed;
      if (proof == Proof::failed) found.links.emplace_back(units[one], units[other]);
    }
  }
  found.pairs_failed = found.links.size();
  // What fails everywhere has a cause that all share.
  if (found.pairs_passed == 0) return {.pairs_failed = found.pairs_failed};

  for (size_t one = 0; one < units.size(); ++one) {
    if (std::ranges::count(of_unit[one], Proof::failed) > 1 && !contains(of_unit[one], Proof::passed))
      found.units.push_back(units[one]);
  }
  std::erase_if(found.links, [&](const auto& link) {
    return contains(found.units, link.first) || contains(found.units, link.second);
  });
  return found;
}

}  // namespace

const RankResult* first_to_stop(const GroupTrial& trial) {
  const RankResult* first = nullptr;
  for (const RankResult& rank : trial.ranks) {
    if (rank.mishap && (first == nullptr || rank.seconds < first->seconds)) first = &rank;
  }
  return first;
}

bool has_hung(const GroupTrial& trial) {
  const RankResult* first = first_to_stop(trial);
  return first != nullptr && first->mishap.value().endangers_gpu();
}

std::vector<CollectiveCase> failed_cases(const GroupTrial& trial) {
  std::map<Collective, CollectiveCase> first;
  for (const RankResult& rank : trial.ranks) {
    for (const CollectiveTally& tally : rank.tallies) {
      if (tally.first_wrong) first.try_emplace(tally.operation, *tally.first_wrong);
    }
  }
  const RankResult* stopped = first_to_stop(trial);
  if (stopped != nullptr && stopped->mishap.value().is_fault() && stopped->stopped_at)
    first.try_emplace(stopped->stopped_at->operation, *stopped->stopped_at);
  return mapped(first, [](const auto& entry) { return entry.second; });
}

Proof prove_collective(const GroupTrial& trial, Collective operation) {
  const auto failed = failed_cases(trial);
  if (first_with(failed, &CollectiveCase::operation, operation) != nullptr) return Proof::failed;
  const auto has_finished = [&](const RankResult& rank) {
    return tally_of(rank, operation) != nullptr && tally_of(rank, operation)->is_finished;
  };
  const bool are_all_there = !trial.ranks.empty() && trial.ranks.size() == trial.seats.size();
  return are_all_there && std::ranges::all_of(trial.ranks, has_finished) ? Proof::passed : Proof::undecided;
}

CollectiveTally slowest_tally(const GroupTrial& trial, Collective operation) {
  const auto tallies = mapped(trial.ranks, [&](const RankResult& rank) { return *tally_of(rank, operation); });
  return std::ranges::min(tallies, {}, &CollectiveTally::bus_bytes_per_second);
}

Seats laggards_of(const GroupTrial& trial) {
  if (!has_hung(trial)) return {};
  const size_t fewest = std::ranges::min(trial.ranks, {}, &RankResult::steps).steps;
  const auto behind = filtered(trial.ranks, [&](const RankResult& rank) { return rank.steps == fewest; });
  if (2 * behind.size() > trial.ranks.size()) return {};
  return mapped(behind, &RankResult::seat);
}

std::vector<Seats> units_of(const Seats& group, const std::vector<Seat>& seats) {
  std::map<int, Seats> by_node;
  for (const size_t seat : group) by_node[seats.at(seat).node].push_back(seat);
  if (by_node.size() > 1) return mapped(by_node, [](const auto& node) { return node.second; });
  return mapped(group, [](size_t seat) { return Seats{seat}; });
}

Seats united(const Seats& one, const Seats& other) {
  Seats both;
  std::ranges::merge(one, other, std::back_inserter(both));
  return both;
}

Suspects suspects_in(const Collectives& collectives, const Seats& group, Collective operation) {
  const std::vector<Seats> units = units_of(group, collectives.seats());
  if (units.size() < 2) return {};
  const auto alone = [&](const Seats& unit) { return proof_of_part(collectives, unit, operation); };
  const auto bad = filtered(units, [&](const Seats& unit) { return alone(unit) == Proof::failed; });
  if (bad.size() == units.size()) return {};
  if (bad.empty()) return suspects_by_pairs(collectives, units, operation);

  Suspects found;
  for (const Seats& unit : bad) {
    const Suspects within = suspects_in(collectives, unit, operation);
    append(found.units, within.units);
    append(found.links, within.links);
    if (within.units.empty() && within.links.empty()) found.units.push_back(unit);
  }
  return found;
}

const GroupTrial* curing_trial(const Collectives& collectives) {
  const GroupTrial* control = first_with(collectives.trials, &GroupTrial::purpose, GroupPurpose::control);
  if (control == nullptr || failed_cases(*control).empty()) return nullptr;
  return first_where(collectives.trials, [&](const GroupTrial& trial) {
    const auto passes = [&](const CollectiveCase& one) {
      return prove_collective(trial, one.operation) == Proof::passed;
    };
    return trial.purpose == GroupPurpose::cure && first_to_stop(trial) == nullptr && failed_cases(trial).empty() &&
           std::ranges::all_of(failed_cases(collectives.trials.front()), passes);
  });
}

}  // namespace rocmcheck
