#pragma once

#include "base/result.h"
#include "checks/table.h"

namespace rocmcheck {

// A check that nothing blocks and whose measurement has yet to be made.
struct Pending {
  const Check* check = nullptr;
  std::optional<int> gpu;
};

struct Evaluation {
  std::vector<Finding> findings;
  std::vector<Pending> pending;
};

// Only when it is final does a required check that has not run count as a failure.
Evaluation evaluate_checks(const Facts& facts, const Selection& selection, bool is_final);

// Refuses a glob that matches no check, and a selection that leaves none at this level.
Result<void> validate_selection(const Selection& selection, Level level);

}  // namespace rocmcheck
