#include "model/gpu_variables.h"

#include "base/text.h"

namespace rocmcheck {

bool is_gpu_setting(const std::string& name) {
  static const Strings globs = tokens(
      "HSA_* HIP_* ROCR_* ROCM_* ROC_* AMD_* GPU_* HCC_* MIOPEN_* ROCBLAS_* HIPBLASLT_* NCCL_* RCCL_* PYTORCH_* "
      "TORCH_* "
      "CUDA_VISIBLE_DEVICE* DISABLE_ADDMM_* VLLM_ROCM_* SGLANG_USE_AITER* RAY_EXPERIMENTAL_NOSET_* *GFX_VERSION* "
      "hsa_* hip_visible_* rocr_* GGML_* OLLAMA_VULKAN OLLAMA_LLM_LIBRARY OLLAMA_IGPU_ENABLE");
  return matches_any(globs, name) || picks_gpus(upper(name));
}

bool steers_loader(const std::string& name) { return name == "LD_PRELOAD" || name == "LD_LIBRARY_PATH"; }

bool picks_gpus(const std::string& name) {
  return matches_any({"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
                     name);
}

bool is_only_for_hsa(const std::string& name) { return matches_any({"HSA_*", "ROCR_*", "*GFX_VERSION*"}, upper(name)); }

}  // namespace rocmcheck
