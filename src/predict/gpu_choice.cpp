#include "predict/gpu_choice.h"

#include "base/lists.h"
#include "model/gpu.h"
#include "predict/coverage.h"
#include "predict/ollama.h"

namespace rocmcheck {
namespace {

// A container that is given some GPUs has the others' render nodes missing or denied.
std::vector<GpuIndex> fallback_gpus(const Setup& setup, const RuntimeView& as_given) {
  if (as_given.rocr_filter && !as_given.rocr_filter->kept.empty()) return as_given.rocr_filter->kept;
  if (!as_given.reachable.empty()) return as_given.reachable;
  return setup.all_gpus();
}

bool has_working_discrete_gpu(const Setup& setup, const std::vector<GpuIndex>& gpus) {
  return std::ranges::any_of(gpus, [&](GpuIndex index) {
    const Gpu& gpu = setup.gpu(index);
    return !gpu.integrated && soundest_target(setup, gpu);
  });
}

// An integrated GPU stays where it has code of its own and comes first, since programs will then use it.
std::vector<GpuIndex> without_idle_integrated(const Setup& setup, const std::vector<GpuIndex>& gpus) {
  std::vector<GpuIndex> kept;
  for (const GpuIndex index : gpus) {
    const Gpu& gpu = setup.gpu(index);
    const bool is_used = !gpu.integrated || (runs_natively(setup, gpu) && !has_working_discrete_gpu(setup, kept));
    if (is_used) kept.push_back(index);
  }
  return kept;
}

// Ollama does without the others. A discrete one that an override would win stays, since its owner will want it.
std::vector<GpuIndex> of_use_to_ollama(const Setup& setup, const RuntimeView& as_given,
                                       const std::vector<GpuIndex>& gpus) {
  return filtered(gpus, [&](GpuIndex index) {
    const Gpu& gpu = setup.gpu(index);
    return is_taken_for_rocm(setup, as_given, index) || (!gpu.integrated && soundest_target(setup, gpu));
  });
}

// Tasks of one job that share a node, and that each see all of its GPUs, divide them.
std::vector<GpuIndex> share_of_task(const Job& job, const std::vector<GpuIndex>& gpus) {
  if (job.local_tasks < 2 || std::ssize(gpus) < job.local_tasks) return gpus;
  std::vector<GpuIndex> share;
  for (auto i = static_cast<size_t>(job.local_task); i < gpus.size(); i += static_cast<size_t>(job.local_tasks))
    share.push_back(gpus[i]);
  return share;
}

}  // namespace

std::vector<GpuIndex> intended_gpus(const Setup& setup, const RuntimeView& as_given) {
  if (!as_given.hip_filter) return as_given.rocr_filter ? as_given.rocr_filter->kept : as_given.reachable;
  if (!as_given.hsa.empty()) return as_given.hip_filter->kept;
  // No GPU survives, so the filter is read as it will be with no override and a ROCm that knows them all.
  Setup hoped = setup;
  hoped.rocm.reset();
  return predict_runtime(hoped, removal_of_overrides(setup.environment).applied_to(setup.environment)).hip;
}

std::vector<GpuIndex> chosen_gpus(const Setup& setup, const RuntimeView& as_given) {
  if (!setup.request.expects_amd_gpu()) return {};
  if (!setup.request.gpus.empty()) {
    const auto present = setup.all_gpus();
    return filtered(setup.request.gpus, [&](GpuIndex gpu) { return contains(present, gpu); });
  }
  std::vector<GpuIndex> gpus = intended_gpus(setup, as_given);
  if (gpus.empty()) gpus = fallback_gpus(setup, as_given);
  if (picks_own_gpus(setup) && has_working_discrete_gpu(setup, gpus)) gpus = of_use_to_ollama(setup, as_given, gpus);
  const bool has_integrated = std::ranges::any_of(gpus, [&](GpuIndex gpu) { return setup.gpu(gpu).integrated; });
  if (has_integrated && has_working_discrete_gpu(setup, gpus)) gpus = without_idle_integrated(setup, gpus);
  return setup.request.job ? share_of_task(*setup.request.job, gpus) : gpus;
}

bool is_filtered_out(const Setup& setup, const RuntimeView& as_given, GpuIndex gpu) {
  const auto intended = intended_gpus(setup, as_given);
  return !intended.empty() && !contains(intended, gpu);
}

bool is_left_to_others(const Setup& setup, GpuIndex gpu) {
  const auto& node = setup.gpu(gpu).node;
  return node && !node->users.empty() && !contains(setup.request.gpus, gpu);
}

}  // namespace rocmcheck
