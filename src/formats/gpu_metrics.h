#pragma once

#include <string>

#include "model/health.h"

// amdgpu's binary file gpu_metrics. Its layouts are in kgd_pp_interface.h of Linux.
namespace rocmcheck {

// Empty for a version that is not known. Throws BadInput.
GpuMetrics parse_gpu_metrics(std::string content);

}  // namespace rocmcheck
