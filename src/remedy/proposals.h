#pragma once

#include "model/facts.h"

namespace rocmcheck {

// The changes under which the chosen GPUs could work, best first; never none. The first is empty where the user's own
// environment is fit to be tested.
std::vector<EnvironmentChange> propose_environments(const Facts& facts);

// The first of those, before anything is tried.
Remedy first_remedy(const Facts& facts);

}  // namespace rocmcheck
