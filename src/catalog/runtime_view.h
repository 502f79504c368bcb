#pragma once

#include "model/facts.h"

// Predicts, from files and variables alone, which GPUs ROCm will show and as what.
namespace rocmcheck {

constexpr const char* kOverrideVariable = "HSA_OVERRIDE_GFX_VERSION";
constexpr const char* kRocrFilter = "ROCR_VISIBLE_DEVICES";
constexpr const char* kHipFilter = "HIP_VISIBLE_DEVICES";
constexpr const char* kCudaFilter = "CUDA_VISIBLE_DEVICES";

struct Filter {
  std::string variable;
  std::string value;
  size_t offered = 0;
  std::vector<int> kept;
  std::optional<std::string> stopped_at;  // The entry at which the runtime gave up on the list.
};

// All numbers are GPU indices.
struct RuntimeView {
  // hsa_init needs both. The lists below assume that it succeeds.
  bool devices_open = true;
  bool overrides_parse = true;
  std::vector<int> reachable;
  std::map<int, int> node_numbers;  // As libhsakmt counts them.
  std::map<int, std::string> overridden_by;
  std::map<int, GfxTarget> targets;  // Also for GPUs that cannot be reached yet.
  std::vector<int> hsa;
  std::vector<int> hip;  // In device order, which is also PyTorch's.
  std::vector<Filter> filters;

  std::optional<size_t> hip_index(int gpu) const;
  std::optional<GfxTarget> target_of(int gpu) const;
  // The value of HIP_VISIBLE_DEVICES that keeps those of these GPUs that HSA lists.
  std::string filter_for(const std::vector<int>& gpus) const;
};

RuntimeView predict_runtime(const Facts& facts, const Environment& environment);

bool has_per_node_override(const Facts& facts);
std::string per_node_variable(int node_number);
Environment overrides_in(const Environment& environment);

// The GPU that each reported one is, joined by PCI address and partition. `expected` settles what those leave open.
std::vector<std::optional<int>> identify_gpus(const Facts& facts, const std::vector<ReportedGpu>& reported,
                                              const std::vector<int>& expected);

}  // namespace rocmcheck
