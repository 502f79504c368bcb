#include "engine/group_search.h"

#include <numeric>

#include "base/lists.h"
#include "checks/group_review.h"

namespace rocmcheck {
namespace {

// The pairs of one round of a tournament in which all meet all: the last stays, and the others move round it.
std::vector<Seats> pairs_of_round(const std::vector<Seats>& units, size_t round) {
  const size_t moving = (units.size() - 1) | 1U;
  std::vector<Seats> pairs;
  if (moving < units.size()) pairs.push_back(united(units[round], units.back()));
  for (size_t step = 1; 2 * step < moving; ++step)
    pairs.push_back(united(units[(round + step) % moving], units[(round + moving - step) % moving]));
  return pairs;
}

class GroupSearcher {
 public:
  GroupSearcher(const GroupSearch& search, const RunRound& run_round)
      : search_(search), run_round_(run_round), everyone_(search.seats.size()) {
    std::iota(everyone_.begin(), everyone_.end(), 0);
  }

  std::vector<GroupTrial> run() {
    if (failing({{GroupPurpose::whole, everyone_}}, search_.cases).empty()) return trials_;
    sample_ = failed_cases(trials_.front());
    for (CollectiveCase& one : sample_) one.is_timed = false;
    // A fault that comes and goes would put the blame on whichever pair it met.
    if (failing({{GroupPurpose::control, everyone_}}, sample_).empty()) return trials_;
    narrow_down(everyone_);
    for (const EnvironmentChange& workaround : search_.workarounds) {
      if (curing_trial({.trials = trials_}) == nullptr)
        failing({{GroupPurpose::cure, everyone_, workaround}}, search_.cases);
    }
    return trials_;
  }

 private:
  // Runs the groups, and gives those that failed.
  std::vector<Seats> failing(std::vector<GroupTrial> groups, const std::vector<CollectiveCase>& cases) {
    if (!search_.retries_hangs && std::ranges::any_of(trials_, has_hung)) return {};
    const std::vector<GroupTrial> made = run_round_(std::move(groups), cases);
    append(trials_, made);
    return mapped(filtered(made, [](const GroupTrial& one) { return !failed_cases(one).empty(); }), &GroupTrial::seats);
  }

  std::vector<Seats> failing_parts(const std::vector<Seats>& parts) {
    return failing(mapped(parts, [](const Seats& part) { return GroupTrial{GroupPurpose::part, part}; }), sample_);
  }

  void narrow_down(const Seats& group) {
    // All pairs of eight. In a larger job, each node meets that many others.
    constexpr size_t kMostRounds = 7;
    constexpr size_t kMostNodesOpened = 2;
    const std::vector<Seats> units = units_of(group, search_.seats);
    if (units.size() < 2) return;
    // One GPU by itself has little to do, so that is tried only where no pairs can tell.
    if (units.size() == 2 || units.size() < group.size()) {
      const std::vector<Seats> bad = failing_parts(units);
      if (bad.size() < units.size()) {
        for (const Seats& node : std::span(bad).first(std::min(bad.size(), kMostNodesOpened))) narrow_down(node);
      }
      if (!bad.empty() || units.size() == 2) return;
    }
    const size_t rounds = std::min((units.size() - 1) | 1U, kMostRounds);
    for (size_t round = 0; round < rounds; ++round) failing_parts(pairs_of_round(units, round));
  }

  const GroupSearch& search_;
  const RunRound& run_round_;
  Seats everyone_;
  std::vector<CollectiveCase> sample_;
  std::vector<GroupTrial> trials_;
};

}  // namespace

std::vector<GroupTrial> try_groups(const GroupSearch& search, const RunRound& run_round) {
  return GroupSearcher(search, run_round).run();
}

}  // namespace rocmcheck
