#include "remedy/cure.h"

#include "base/lists.h"
#include "catalog/workarounds.h"

namespace rocmcheck {
namespace {

EnvironmentChange without(EnvironmentChange change, const std::string& variable) {
  change.set.erase(variable);
  std::erase(change.unset, variable);
  return change;
}

Strings variables_of(const EnvironmentChange& change) {
  Strings names = change.unset;
  append(names, mapped(change.set, &Environment::value_type::first));
  return names;
}

class Search {
 public:
  explicit Search(const TryChange& try_change) : try_change_(try_change) {}

  Cure run(const std::vector<Candidate>& candidates) {
    EnvironmentChange all;
    for (const Candidate& candidate : candidates) {
      if (!cure_.found && cures(candidate.change)) accept(candidate.change, candidate.combines);
      if (candidate.combines) all = all.then(candidate.change);
    }
    if (!cure_.found && cures(all)) accept(all, true);
    Strings side_effects;
    for (const Candidate& candidate : candidates) {
      const Strings used = variables_of(cure_.found.value_or(EnvironmentChange{}));
      if (std::ranges::any_of(variables_of(candidate.change), [&](const auto& name) { return contains(used, name); })) {
        add_once(side_effects, candidate.side_effect);
      }
    }
    cure_.side_effect = join(side_effects, " ");
    return cure_;
  }

 private:
  bool cures(const EnvironmentChange& change) {
    if (change.empty() || first_with(cure_.trials, &Trial::change, change) != nullptr) return false;
    const TrialOutcome outcome = stop_.empty() ? try_change_(change) : TrialOutcome::out_of_time;
    if (outcome == TrialOutcome::out_of_time && stop_.empty()) stop_ = "untried: out of time";
    const char* said =
        outcome == TrialOutcome::cured ? "cured it" : (outcome == TrialOutcome::hung ? "hung" : "did not help");
    cure_.trials.push_back({change, outcome == TrialOutcome::out_of_time ? stop_ : said});
    if (outcome == TrialOutcome::hung) stop_ = "untried: the GPU hung";
    return outcome == TrialOutcome::cured;
  }

  void accept(EnvironmentChange change, bool may_shrink) {
    for (const auto& variable : may_shrink ? variables_of(change) : Strings{}) {
      if (cures(without(change, variable))) change = without(change, variable);
    }
    cure_.found = change;
  }

  const TryChange& try_change_;
  Cure cure_;
  std::string stop_;
};

}  // namespace

std::vector<Candidate> workarounds_for(const std::vector<Fault>& faults, const Environment& environment) {
  std::vector<Candidate> candidates;
  for (const Workaround& workaround : workarounds()) {
    const auto fits = [&](const Fault& fault) { return matches_any(workaround.operators, fault.operator_); };
    EnvironmentChange change{workaround.set,
                             filtered(workaround.unset, [&](const auto& name) { return environment.contains(name); })};
    std::erase_if(change.set, [&](const auto& entry) { return value_of(environment, entry.first) == entry.second; });
    if (std::ranges::any_of(faults, fits) && !change.empty()) candidates.push_back({change, workaround.side_effect});
  }
  return candidates;
}

Cure search_cure(const std::vector<Candidate>& candidates, const TryChange& try_change) {
  return Search(try_change).run(candidates);
}

}  // namespace rocmcheck
