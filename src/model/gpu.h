#pragma once

#include <map>

#include "model/device_file.h"
#include "model/health.h"
#include "model/numbers.h"
#include "model/target.h"
#include "model/windows.h"

// The GPUs, as PCI and KFD describe them.
namespace rocmcheck {

struct KfdNode {
  NodeNumber number;
  bool denied = false;  // By the device cgroup: nothing else about it can be read.
  int cpu_nodes_before = 0;
  DeviceFile render;
  std::string uuid;
  uint64_t compute_units = 0;
  std::optional<uint64_t> memory_bytes;
  bool sramecc = false;
  bool reports_cwsr_size = false;
  std::string host_link_path;
  std::optional<uint64_t> host_link_flags;
  std::vector<int> users;  // Other compute processes.
  Strings user_programs;   // Their names, in that order.

  bool lacks_atomics() const { return (host_link_flags.value_or(0) & 0xcU) != 0; }
  ROCMCHECK_FIELDS(number, denied, cpu_nodes_before, render, uuid, compute_units, memory_bytes, sramecc,
                   reports_cwsr_size, host_link_path, host_link_flags, users, user_programs)
};

struct PciDevice {
  PciAddress address;
  std::string path;
  unsigned device_id = 0;
  unsigned revision = 0;
  std::string driver;
  std::string iommu_mode;
  std::optional<uint64_t> link_width;
  std::optional<uint64_t> max_link_width;
  std::optional<uint64_t> loaded_link_width;  // The widest of pp_dpm_pcie. An idle link can be narrower.
  std::string link_path;
  std::optional<double> link_speed;  // In GT/s.
  std::optional<double> max_link_speed;
  std::optional<double> loaded_link_speed;
  std::optional<uint64_t> vram_bytes;
  std::optional<uint64_t> visible_vram_bytes;
  std::optional<uint64_t> gtt_bytes;
  std::optional<uint64_t> mes_firmware;
  std::string compute_partition;
  std::string memory_partition;
  std::optional<int> voltage_offset_mv;
  std::string performance_level;
  std::string board;  // The subsystem's vendor and device.
  std::string vbios;
  std::map<std::string, std::string> firmware;  // By block.
  std::optional<uint64_t> mp0_version;          // As 130014 for 13.0.14.
  bool is_asleep = false;                       // Then nothing was read that would wake it.
  Health health;
  ROCMCHECK_FIELDS(address, path, device_id, revision, driver, iommu_mode, link_width, max_link_width,
                   loaded_link_width, link_path, link_speed, max_link_speed, loaded_link_speed, vram_bytes,
                   visible_vram_bytes, gtt_bytes, mes_firmware, compute_partition, memory_partition, voltage_offset_mv,
                   performance_level, board, vbios, firmware, mp0_version, is_asleep, health)
};

struct Gpu {
  GpuIndex index;
  std::string name;
  std::optional<GfxTarget> target;
  std::optional<PciAddress> pci;
  std::optional<int> partition;
  bool integrated = false;
  std::optional<bool> xnack_by_default;
  std::optional<KfdNode> node;
  std::optional<PciDevice> device;
  std::optional<DisplayAdapter> adapter;  // On Windows, in place of those two.

  std::optional<uint64_t> memory_bytes() const {
    if (node && node->memory_bytes) return node->memory_bytes;
    if (device && !partition) return device->vram_bytes;
    return adapter ? adapter->memory_bytes : std::nullopt;
  }
  std::string str() const { return text("GPU {} ({}, {})", index, name, target ? target->str() : "unknown target"); }
  ROCMCHECK_FIELDS(index, name, target, pci, partition, integrated, xnack_by_default, node, device, adapter)
};

}  // namespace rocmcheck
