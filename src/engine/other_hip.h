#pragma once

#include "probes/runtime/runtime_probes.h"

namespace rocmcheck {

// On Windows a program may get the driver's HIP or one of its own, and either can be the wrong one. Gives the other
// copy under which that suite passes, where it still fails under the program's. Empty if there is none.
std::string find_working_hip(const Software& software, const Command& launch, Seconds limit, Suite suite,
                             const HipDevices& devices);

}  // namespace rocmcheck
