#include "model/setup.h"

#include "base/lists.h"
#include "model/inspection.h"

namespace rocmcheck {
namespace {

const System* system_of(const Platform& platform) {
  if (const auto* native = std::get_if<LinuxPlatform>(&platform)) return &native->system;
  if (const auto* wsl = std::get_if<WslPlatform>(&platform)) return &wsl->system;
  if (const auto* windows = std::get_if<WindowsPlatform>(&platform)) return &windows->system;
  return nullptr;
}

const Distribution& distribution_of(const Platform& platform) {
  if (const System* system = system_of(platform)) return system->distribution;
  return std::get<ImagePlatform>(platform).distribution;
}

}  // namespace

Setup::Setup(const Request& asked, const Inspection& inspection)
    : request(asked),
      platform(static_cast<PlatformKind>(inspection.platform.index())),
      gpus(inspection.gpus),
      process(inspection.main_application().process),
      software(inspection.main_application().software),
      origin(inspection.main_application().origin),
      distribution(distribution_of(inspection.platform)),
      system(system_of(inspection.platform)),
      wsl(std::get_if<WslPlatform>(&inspection.platform)),
      image(std::get_if<ImagePlatform>(&inspection.platform)),
      windows(std::get_if<WindowsPlatform>(&inspection.platform)),
      environment(process.environment),
      components(software.components),
      rocm(software.rocm_version()) {
  if (system != nullptr && system->container) container = &*system->container;
  if (const auto* native = std::get_if<LinuxPlatform>(&inspection.platform)) {
    driver = &native->driver;
    npus = &native->npus;
  }
}

const Gpu& Setup::gpu(GpuIndex index) const { return gpus.at(static_cast<size_t>(index.value)); }

std::vector<GpuIndex> Setup::all_gpus() const { return mapped(gpus, &Gpu::index); }

bool Setup::has_unknown_order() const {
  const auto works = [](const Gpu& one) { return one.adapter && one.adapter->works(); };
  return windows != nullptr && !windows->hip_order && std::ranges::count_if(gpus, works) > 1;
}

bool Setup::has_gpu_code() const { return first_with(components, &Component::role, Role::required) != nullptr; }

bool Setup::is_cpu_half() const {
  if (request.torch_device) return false;
  if (request.cpu_only) return true;
  // Under WSL only the runtime can list GPUs.
  const bool may_have_unlisted_gpu = image != nullptr || (wsl != nullptr && wsl->has_device);
  return gpus.empty() && !may_have_unlisted_gpu;
}

bool Setup::computes_on_cpu() const {
  return is_cpu_half() || (request.torch_device && request.torch_device->is_cpu());
}

}  // namespace rocmcheck
