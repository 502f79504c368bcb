#pragma once

#include "engine/progress.h"
#include "engine/working_devices.h"

namespace rocmcheck {

// Loads all working devices at once, for as long as the request says.
Soak run_soak(const Setup& setup, const WorkingDevices& working, const Progress& progress);

}  // namespace rocmcheck
