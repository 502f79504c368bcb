#include "engine/survey.h"

#include "catalog/targets.h"
#include "engine/launch.h"
#include "model/gpu.h"
#include "model/gpu_variables.h"
#include "predict/identify.h"
#include "probes/runtime/runtime_probes.h"

namespace rocmcheck {
namespace {

const TargetInfo* info_of(const Gpu& gpu) { return gpu.target ? find_target(*gpu.target) : nullptr; }

bool has_unknown_xnack(const Gpu& gpu) {
  return gpu.integrated && info_of(gpu) != nullptr && info_of(gpu)->xnack && !gpu.xnack_by_default;
}

// Without the overrides and filters that would colour the answer.
std::vector<ReportedGpu> ask_hsa(const Setup& setup) {
  Command launch = launch_like(setup.process);
  std::erase_if(launch.environment, [](const auto& entry) {
    return matches_any({"HSA_OVERRIDE_GFX_VERSION*", kRocrFilter, "HSA_XNACK"}, entry.first);
  });
  return RuntimeProbes(setup.software.stack, launch, Seconds(setup.request.timeout)).hsa().gpus;
}

std::vector<Gpu> as_gpus(const std::vector<ReportedGpu>& reported) {
  std::vector<Gpu> gpus;
  for (const ReportedGpu& one : reported) {
    Gpu gpu{.index = GpuIndex(gpus.size()), .name = one.name};
    if (one.isa) gpu.target = GfxTarget::parse(one.isa->processor);
    gpu.integrated = info_of(gpu) != nullptr && info_of(gpu)->integrated;
    gpus.push_back(std::move(gpu));
  }
  return gpus;
}

std::vector<Gpu> with_xnack(const Setup& setup, const std::vector<ReportedGpu>& reported) {
  std::vector<Gpu> gpus = setup.gpus;
  const auto identified = identify_gpus(setup, reported, {});
  for (size_t i = 0; i < reported.size(); ++i) {
    const auto& isa = reported[i].isa;
    if (identified[i] && isa && isa->xnack != Feature::any)
      gpus[static_cast<size_t>(identified[i]->value)].xnack_by_default = isa->xnack == Feature::on;
  }
  return gpus;
}

}  // namespace

std::vector<Gpu> survey_gpus(const Setup& setup) {
  if (!setup.request.expects_amd_gpu() || setup.software.stack.hsa.empty()) return setup.gpus;
  if (setup.platform == PlatformKind::wsl) return as_gpus(ask_hsa(setup));
  if (std::ranges::any_of(setup.gpus, has_unknown_xnack)) return with_xnack(setup, ask_hsa(setup));
  return setup.gpus;
}

std::optional<std::vector<GpuIndex>> survey_hip_order(const Setup& setup) {
  if (!setup.has_unknown_order() || setup.software.stack.hip.empty()) return std::nullopt;
  Command launch = launch_like(setup.process);
  std::erase_if(launch.environment, [](const auto& entry) { return picks_gpus(upper(entry.first)); });
  const Listing listing = RuntimeProbes(setup.software.stack, launch, Seconds(setup.request.timeout)).hip();
  std::vector<GpuIndex> order;
  for (const auto gpu : identify_gpus(setup, listing.gpus, {})) {
    if (!gpu) return std::nullopt;
    order.push_back(*gpu);
  }
  if (order.empty()) return std::nullopt;
  return order;
}

}  // namespace rocmcheck
