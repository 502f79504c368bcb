#include "checks/context.h"

namespace rocmcheck {

Context::Context(const Facts& all, Policy demands)
    : facts(all),
      environment(all.process.environment),
      software(all.software),
      policy(std::move(demands)),
      remedied_environment(all.remedied_environment()),
      as_given(predict_runtime(all, environment)),
      remedied(predict_runtime(all, remedied_environment)),
      chosen(all.request.expects_amd_gpu() ? chosen_gpus(all, as_given) : std::vector<int>{}),
      faults(faults_in(all.measured)) {
  if (!all.image) return;
  // Each of an image's targets gets the override that it would need on a machine of its own.
  for (const Gpu& gpu : all.gpus) {
    if (!gpu.target) continue;
    const GfxTarget given = as_given.targets.at(gpu.index);
    const bool is_harmless = rate_override(*gpu.target, given).rating != Rating::harmful;
    const auto sound = soundest_target(all, gpu);
    remedied.targets[gpu.index] = is_harmless ? given : *gpu.target;
    if (sound && !(is_harmless && can_run_as(all, gpu, given, environment)))
      remedied.targets[gpu.index] = sound->target;
  }
}

const PciDevice& Context::device() const {
  static const PciDevice none;
  const auto& device = gpu().device;
  return device ? *device : none;
}

std::optional<GfxTarget> Context::real_target() const {
  if (subject) return gpu().target;
  return chosen.empty() ? std::nullopt : facts.gpu(chosen.front()).target;
}

bool Context::is_hidden_by_remedy(int gpu) const {
  return facts.remedy.change.set.contains(kHipFilter) && !contains(remedied.hip, gpu);
}

std::optional<GfxTarget> Context::judged_target(int gpu) const {
  return is_hidden_by_remedy(gpu) ? facts.gpu(gpu).target : remedied.target_of(gpu);
}

const DeviceRun* Context::run() const { return first_with(facts.measured.runs, &DeviceRun::gpu, subject); }

const LogLine* Context::logged(std::string_view pattern) const {
  return facts.system.log ? first_with(*facts.system.log, &LogLine::pattern, pattern) : nullptr;
}

bool Context::has_kernel_parameter(std::string_view glob) const {
  return std::ranges::any_of(facts.system.kernel_parameters,
                             [&](const std::string& word) { return matches_glob(glob, word); });
}

bool Context::is_cpu_half() const {
  const bool may_have_gpu = !facts.gpus.empty() || facts.image || (facts.system.wsl && facts.system.wsl->has_device);
  return facts.request.torch_device.empty() && (facts.request.cpu_only || !may_have_gpu);
}

}  // namespace rocmcheck
