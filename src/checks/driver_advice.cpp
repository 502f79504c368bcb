#include "checks/driver_advice.h"

#include "checks/windows_advice.h"
#include "model/driver.h"
#include "model/gpu.h"
#include "model/system.h"

namespace rocmcheck {

Strings driver_evidence(const Context& context) {
  if (const auto gpu = context.gpu_in_question(); gpu && !driver_versions(context.gpu(*gpu)).empty())
    return {driver_versions(context.gpu(*gpu))};
  if (context.driver == nullptr) return {};
  const Driver& driver = *context.driver;
  Strings parts = {"Kernel " + context.system->kernel,
                   driver.version.empty() ? "its own amdgpu" : "amdgpu-dkms " + driver.version};
  append(parts, driver.firmware_packages);
  if (const auto gpu = context.gpu_in_question()) {
    const auto& device = context.gpu(*gpu).device;
    if (device && device->mes_firmware > 0U)
      parts.push_back(text("MES firmware {:#x}", *device->mes_firmware & 0xfffU));
  }
  return {join(parts)};
}

Advice try_another_driver(const Context& context) {
  if (context.windows != nullptr)
    return {update_adrenalin(), Manual{"If it began with a new driver, go back to the one before."}};
  if (context.driver == nullptr) {
    return {
        Manual{"Update AMD's Adrenalin driver in Windows, and check that AMD lists this GPU for WSL with this ROCm."}};
  }
  Strings steps;
  if (context.container != nullptr) steps.emplace_back("On the host:");
  const std::string& earlier = context.system->earlier_kernel;
  if (!context.driver->version.empty()) {
    steps.emplace_back(
        "Remove amdgpu-dkms and its firmware package to use the kernel's own driver, or install another release of "
        "them.");
    if (!earlier.empty()) steps.push_back(text("The earlier kernel {} is also still installed.", earlier));
  } else {
    steps.push_back(earlier.empty() ? "Try another kernel."
                                    : text("Boot the earlier kernel {}, which is still installed.", earlier));
    steps.emplace_back(
        "If that does not help, try another linux-firmware release, or AMD's amdgpu-dkms, which brings its own "
        "firmware.");
  }
  return {Manual{join(steps, " "), {}, {Need::root, Need::reboot}}};
}

}  // namespace rocmcheck
