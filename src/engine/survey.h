#pragma once

#include <optional>

#include "model/numbers.h"
#include "model/setup.h"

namespace rocmcheck {

// The GPUs, with what no file tells and HSA does: which there are under WSL, and whether an APU starts with xnack on.
std::vector<Gpu> survey_gpus(const Setup& setup);

// On Windows, with several GPUs. Absent if HIP lists none.
std::optional<std::vector<GpuIndex>> survey_hip_order(const Setup& setup);

}  // namespace rocmcheck
