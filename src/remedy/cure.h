#pragma once

#include <functional>

#include "model/facts.h"

namespace rocmcheck {

struct Candidate {
  EnvironmentChange change;
  std::string side_effect;
  bool combines = true;  // Two overrides do not.
};

// The workarounds that fit these faults and would change something in `environment`.
std::vector<Candidate> workarounds_for(const std::vector<Fault>& faults, const Environment& environment);

enum class TrialOutcome : uint8_t { cured, still_wrong, hung, out_of_time };
using TryChange = std::function<TrialOutcome(const EnvironmentChange&)>;

// Tries each candidate, then all together, and then drops from what cured whatever it does not need.
Cure search_cure(const std::vector<Candidate>& candidates, const TryChange& try_change);

}  // namespace rocmcheck
