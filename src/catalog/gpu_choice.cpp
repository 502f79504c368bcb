#include "catalog/gpu_choice.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

// A container that is given some GPUs has the others' render nodes missing or denied.
std::vector<int> fallback_gpus(const Facts& facts, const RuntimeView& as_given) {
  const Filter* rocr = first_with(as_given.filters, &Filter::variable, kRocrFilter);
  if (rocr != nullptr && !rocr->kept.empty()) return rocr->kept;
  if (!as_given.reachable.empty()) return as_given.reachable;
  return mapped(facts.gpus, &Gpu::index);
}

}  // namespace

std::vector<int> intended_gpus(const Facts& facts, const RuntimeView& as_given) {
  const Filter* rocr = first_with(as_given.filters, &Filter::variable, kRocrFilter);
  const std::vector<int>& offered = rocr != nullptr ? rocr->kept : as_given.reachable;
  const Filter* hip = first_where(as_given.filters, [&](const Filter& filter) { return &filter != rocr; });
  if (hip == nullptr) return offered;
  if (!as_given.hsa.empty()) return hip->kept;
  // No GPU survives, so the filter is read as it will be once they do.
  Facts hoped{.request = facts.request, .system = facts.system, .gpus = facts.gpus};
  return predict_runtime(hoped, EnvironmentChange{.unset = mapped(overrides_in(facts.process.environment),
                                                                  &Environment::value_type::first)}
                                    .applied_to(facts.process.environment))
      .hip;
}

std::optional<Substitute> soundest_target(const Facts& facts, const Gpu& gpu) {
  const auto runnable = runnable_targets(facts, gpu);
  if (runnable.empty() || !runnable.front().rating.is_sound()) return std::nullopt;
  return runnable.front();
}

std::vector<int> chosen_gpus(const Facts& facts, const RuntimeView& as_given) {
  if (!facts.request.gpus.empty()) {
    return filtered(facts.request.gpus, [&](int index) { return index >= 0 && index < std::ssize(facts.gpus); });
  }
  std::vector<int> gpus = intended_gpus(facts, as_given);
  if (gpus.empty()) gpus = fallback_gpus(facts, as_given);
  const auto is_integrated = [&](int index) { return facts.gpu(index).integrated; };
  if (std::ranges::none_of(gpus, is_integrated)) return gpus;
  const int* discrete =
      first_where(gpus, [&](int index) { return !is_integrated(index) && soundest_target(facts, facts.gpu(index)); });
  if (discrete == nullptr) return gpus;
  return filtered(gpus, [&](const int& index) {
    const Gpu& gpu = facts.gpu(index);
    const bool works_in_front =
        &index < discrete && gpu.target && can_run_as(facts, gpu, *gpu.target, facts.process.environment);
    return !gpu.integrated || works_in_front;
  });
}

bool is_filtered_out(const Facts& facts, const RuntimeView& as_given, int gpu) {
  const auto intended = intended_gpus(facts, as_given);
  return !intended.empty() && !contains(intended, gpu);
}

std::optional<size_t> device_number(const Facts& facts, const RuntimeView& view, int gpu) {
  const auto& hip = facts.measured.hip;
  if (!hip || hip->mishap) return view.hip_index(gpu);
  const auto listed = identify_gpus(facts, hip->gpus, view.hip);
  const auto found = std::ranges::find(listed, gpu);
  return found == listed.end() ? std::nullopt : std::optional<size_t>(found - listed.begin());
}

}  // namespace rocmcheck
