#include <drm/amdgpu_drm.h>

#include <algorithm>
#include <cstring>

#include "driver.h"
#include "script.h"

namespace bed {
namespace {

void give_text(std::string_view words, char* buffer, __kernel_size_t& size) {
  if (buffer != nullptr) words.copy(buffer, size);
  size = words.size();
}

void describe_driver(drm_version& version) {
  version.version_major = 3;
  version.version_minor = 49;
  version.version_patchlevel = 0;
  give_text("amdgpu", version.name, version.name_len);
  give_text("0", version.date, version.date_len);
  give_text("AMD GPU", version.desc, version.desc_len);
}

void answer_query(const Gpu& gpu, const drm_amdgpu_info& query) {
  void* answer = &memory_at<char>(query.return_pointer);
  std::memset(answer, 0, query.return_size);
  if (query.query == AMDGPU_INFO_ACCEL_WORKING) *static_cast<uint32_t*>(answer) = 1;
  if (query.query != AMDGPU_INFO_DEV_INFO) return;
  const drm_amdgpu_info_device device{.device_id = gpu.device_id,
                                      .pci_rev = gpu.revision,
                                      .family = gpu.family,
                                      .num_shader_engines = 2,
                                      .gpu_counter_freq = 100'000,
                                      .cu_active_number = gpu.compute_units,
                                      .virtual_address_offset = 0x200000,
                                      .virtual_address_max = 1ULL << 47U,
                                      .virtual_address_alignment = 4096};
  std::memcpy(answer, &device, std::min<size_t>(sizeof device, query.return_size));
}

}  // namespace

int answer_drm(int minor, unsigned number, void* arguments) {
  const auto gpu = std::ranges::find(gpus(), static_cast<uint32_t>(minor), &Gpu::minor);
  if (gpu == gpus().end()) return ENODEV;
  switch (number) {
    case _IOC_NR(DRM_IOCTL_VERSION):
      describe_driver(*static_cast<drm_version*>(arguments));
      return 0;
    case _IOC_NR(DRM_IOCTL_GET_CLIENT):
      static_cast<drm_client*>(arguments)->auth = 1;
      return 0;
    case _IOC_NR(DRM_IOCTL_AMDGPU_INFO):
      answer_query(*gpu, *static_cast<drm_amdgpu_info*>(arguments));
      return 0;
    default:
      return EINVAL;
  }
}

}  // namespace bed
