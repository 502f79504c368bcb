#pragma once

#include "base/environment.h"
#include "base/version.h"
#include "model/numbers.h"

// Which GPUs the *_VISIBLE_DEVICES variables leave, by the rules of ROCr and of HIP.
namespace rocmcheck {

constexpr const char* kRocrFilter = "ROCR_VISIBLE_DEVICES";
constexpr const char* kHipFilter = "HIP_VISIBLE_DEVICES";
constexpr const char* kCudaFilter = "CUDA_VISIBLE_DEVICES";

struct Filter {
  std::string variable;
  size_t offered = 0;
  std::vector<GpuIndex> kept;
  std::optional<std::string> stopped_at;  // The entry at which the runtime gave up on the list.
};

struct OfferedGpu {
  GpuIndex index;
  std::optional<std::string> uuid;  // Absent where it could be any.
  bool is_known_to_runtime = true;
};

struct Visibility {
  std::optional<Filter> rocr_filter;
  std::optional<Filter> hip_filter;
  std::vector<GpuIndex> hsa;
  std::vector<GpuIndex> hip;  // In device order, which is also PyTorch's.

  // In the order in which they apply.
  std::vector<Filter> filters() const;
};

// A release that is not known is taken to be recent.
Visibility apply_filters(const std::vector<OfferedGpu>& offered, const Environment& environment,
                         const std::optional<Version>& rocm);

// On a machine with as many GPUs as the variables could ask for: what is hidden there is hidden everywhere.
Visibility apply_filters_to_any_machine(const Environment& environment, const std::optional<Version>& rocm);

// HIP for Windows has rules of its own, and no ROCr below it.
Visibility apply_windows_filter(const std::vector<GpuIndex>& gpus, const Environment& environment);

}  // namespace rocmcheck
