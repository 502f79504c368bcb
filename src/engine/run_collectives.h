#pragma once

#include <vector>

#include "engine/meeting.h"
#include "engine/progress.h"
#include "engine/working_devices.h"

namespace rocmcheck {

// Among the working devices and, with a meeting, those of the job's other tasks. Nothing if there is only one.
std::optional<Collectives> run_collectives(const Setup& setup, const WorkingDevices& working,
                                           const std::vector<Collective>& operations, Meeting* meeting,
                                           const Progress& progress);

}  // namespace rocmcheck
