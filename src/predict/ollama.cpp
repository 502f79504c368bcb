#include "predict/ollama.h"

#include "model/gpu.h"
#include "model/origin.h"
#include "model/software.h"
#include "predict/coverage.h"

namespace rocmcheck {

// An image must work on each of its targets alone.
bool picks_own_gpus(const Setup& setup) { return setup.origin.kind == AppKind::ollama && setup.image == nullptr; }

bool is_dropped_as_integrated(const Setup& setup, GpuIndex gpu, const std::optional<GfxTarget>& rocm_target) {
  const auto& ggml = setup.software.stack.ggml;
  if (!ggml || !ggml->drops_integrated_gpus || !setup.gpu(gpu).integrated) return false;
  const bool is_strix_halo = rocm_target && rocm_target->str() == "gfx1151";
  return !is_strix_halo || ggml->drops_strix_halo;
}

bool is_taken_for_rocm(const Setup& setup, const RuntimeView& view, GpuIndex gpu) {
  const auto target = view.target_of(gpu);
  if (!target || !contains(view.hip, gpu) || is_dropped_as_integrated(setup, gpu, target)) return false;
  const Component* rocblas = first_with(setup.components, &Component::name, "rocblas");
  if (rocblas == nullptr) return true;
  const Coverage coverage = coverage_of(*rocblas, loader_device(setup, setup.gpu(gpu), *target, setup.environment));
  return coverage.state != CoverageState::missing || coverage.is_unreadable();
}

bool falls_back_on_vulkan(const Setup& setup) {
  const auto& ggml = setup.software.stack.ggml;
  if (!ggml || !ggml->uses_rocm() || !ggml->has_vulkan_in_reserve) return false;
  const RuntimeView view = predict_runtime(setup, setup.environment);
  if (std::ranges::any_of(view.hip, [&](GpuIndex gpu) { return is_taken_for_rocm(setup, view, gpu); })) return false;
  // Vulkan needs the render node too.
  return view.devices_open && std::ranges::any_of(view.reachable, [&](GpuIndex gpu) {
           return !is_dropped_as_integrated(setup, gpu, std::nullopt);
         });
}

bool ggml_computes_with_rocm(const Setup& setup) {
  const auto& ggml = setup.software.stack.ggml;
  return ggml && ggml->uses_rocm() && !falls_back_on_vulkan(setup);
}

}  // namespace rocmcheck
