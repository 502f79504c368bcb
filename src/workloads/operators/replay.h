#pragma once

#include "workloads/operators/expectation.h"

namespace rocmcheck {

// Runs a case on the device under test, and tells what kind of fault a mismatch is.
// Gives its forward result, then its backward result if it has one and the forward pass was right.
std::vector<OperatorResult> replay(Executor& device, const Expectation& expectation, int least_repeats = 1);

// Out of memory and an unavailable dtype are skips; a compilation that takes too long decides nothing.
Grade grade_of_mishap(const Mishap& mishap);

}  // namespace rocmcheck
