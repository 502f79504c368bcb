#include "probes/pci.h"

#include <cstdlib>

#include "base/lists.h"
#include "probes/health.h"
#include "probes/machine.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

constexpr const char* kPciDevices = "/sys/bus/pci/devices";
constexpr uint64_t kAmdGpuVendor = 0x1002;
constexpr uint64_t kAmdCpuVendor = 0x1022;

std::vector<PciDevice> devices_of(const Host& host, uint64_t vendor) {
  std::vector<PciDevice> devices;
  for (const auto& name : host.list(kPciDevices).value_or(Strings{})) {
    const std::string path = path_in(kPciDevices, name);
    const auto address = PciAddress::parse(name);
    if (!address || host.read_number(path + "/vendor") != vendor) continue;
    devices.push_back({.address = *address,
                       .path = path,
                       .device_id = static_cast<unsigned>(host.read_number(path + "/device").value_or(0))});
  }
  return devices;
}

void read_binding(const Host& host, PciDevice& device) {
  device.revision = static_cast<unsigned>(host.read_number(device.path + "/revision").value_or(0));
  device.driver = file_name(host.read_link(device.path + "/driver").value_or(""));
}

// From "16.0 GT/s PCIe" or "16.0GT/s,". An emulated link has "Unknown".
std::optional<double> transfer_rate(const std::string& words) {
  const double rate = std::strtod(words.c_str(), nullptr);
  if (has_text(words, "GT/s") && rate > 0 && rate < 1e3) return rate;
  return std::nullopt;
}

// Many cards hold a PCIe switch of their own, so the slot's link is the one at the topmost AMD bridge.
void read_link(const Host& host, PciDevice& device) {
  std::string top = host.real_path(device.path);
  while (host.read_number(parent_of(top) + "/vendor") == kAmdGpuVendor) top = parent_of(top);
  device.link_path = top;
  device.link_width = host.read_number(top + "/current_link_width");
  device.max_link_width = host.read_number(top + "/max_link_width");
  device.link_speed = transfer_rate(host.read_text(top + "/current_link_speed"));
  device.max_link_speed = transfer_rate(host.read_text(top + "/max_link_speed"));
  // Each line is a level, such as "1: 16.0GT/s, x16 619Mhz *". The slot already limits them.
  for (const auto& word : tokens(host.read_text(device.path + "/pp_dpm_pcie"))) {
    device.loaded_link_speed = std::max(device.loaded_link_speed, transfer_rate(word));
    if (word.starts_with('x'))
      device.loaded_link_width = std::max(device.loaded_link_width, parse_number<uint64_t>(word.substr(1)));
  }
}

void read_tuning(const Host& host, PciDevice& device) {
  const Strings overdrive = tokens(host.read_text(device.path + "/pp_od_clk_voltage"));
  const auto heading = std::ranges::find(overdrive, "OD_VDDGFX_OFFSET:");
  if (overdrive.end() - heading >= 2) device.voltage_offset_mv = parse_number<int>(trim(*std::next(heading), "mVv"));
  device.performance_level = host.read_text(device.path + "/power_dpm_force_performance_level");
}

void read_identity(const Host& host, PciDevice& device) {
  const std::string& path = device.path;
  device.board = trim(host.read_text(path + "/subsystem_vendor") + " " + host.read_text(path + "/subsystem_device"));
  device.vbios = host.read_text(path + "/vbios_version");
  for (const auto& file : host.glob_in(path, "fw_version/*_fw_version")) {
    const uint64_t version = host.read_number(file).value_or(0);
    if (version != 0) device.firmware[replace_all(file_name(file), "_fw_version", "")] = text("{:#x}", version);
  }
  for (const char* part : {"major", "minor", "revision"}) {
    if (const auto number = host.read_number(text("{}/ip_discovery/die/0/MP0/0/{}", path, part)))
      device.mp0_version = (100 * device.mp0_version.value_or(0)) + *number;
  }
}

// What the driver answers from its own memory.
void read_amdgpu_files(const Host& host, PciDevice& device) {
  const std::string& path = device.path;
  device.vram_bytes = host.read_number(path + "/mem_info_vram_total");
  device.visible_vram_bytes = host.read_number(path + "/mem_info_vis_vram_total");
  device.gtt_bytes = host.read_number(path + "/mem_info_gtt_total");
  device.mes_firmware = host.read_number(path + "/fw_version/mes_fw_version");
  device.iommu_mode = host.read_text(path + "/iommu_group/type");
}

}  // namespace

std::vector<PciDevice> probe_pci_gpus(const Host& host) {
  auto gpus = filtered(devices_of(host, kAmdGpuVendor), [&](const PciDevice& device) {
    constexpr uint64_t kDisplay = 0x03;
    constexpr uint64_t kAccelerator = 0x12;
    const uint64_t kind = host.read_number(device.path + "/class").value_or(0) >> 16U;
    return kind == kDisplay || kind == kAccelerator;
  });
  for (PciDevice& gpu : gpus) {
    read_binding(host, gpu);
    if (gpu.driver != "amdgpu") continue;
    read_amdgpu_files(host, gpu);
    read_identity(host, gpu);
    // Reading the rest would wake a GPU that is asleep, and its link is down anyway.
    gpu.is_asleep = is_asleep(host, gpu.path);
    if (gpu.is_asleep) continue;
    gpu.compute_partition = host.read_text(gpu.path + "/current_compute_partition");
    gpu.memory_partition = host.read_text(gpu.path + "/current_memory_partition");
    read_link(host, gpu);
    read_tuning(host, gpu);
    gpu.health = read_health(host, gpu.path);
  }
  return gpus;
}

std::vector<PciDevice> probe_npus(const Host& host) {
  // The ids that Linux's amdxdna driver binds.
  auto npus = filtered(devices_of(host, kAmdCpuVendor), [](const PciDevice& device) {
    return device.device_id == 0x1502 || device.device_id == 0x17f0;
  });
  for (PciDevice& npu : npus) read_binding(host, npu);
  return npus;
}

}  // namespace rocmcheck
