#pragma once

#include "checks/context.h"

// What the checks of measurements say about something that went wrong on the GPU under judgement.
namespace rocmcheck {

// A wrong result or a refused launch on a GPU without atomics, which no setting cured.
const Fault* fault_from_missing_atomics(const Context& context);
Fix restore_atomics(const Context& context);

// "crashes", "hangs" or "fails".
std::string verb_for(const Mishap& mishap);
// Adds the search for a cure to the evidence, and the best advice as the fix.
Outcome with_advice(const Context& context, Outcome found);
// For a mishap that is no fault: a skip, or an error where nothing was decided.
Outcome inconclusive(const Context& context, const Mishap& mishap);
// For a check on a device that has no result.
Outcome not_run(const Context& context);

}  // namespace rocmcheck
