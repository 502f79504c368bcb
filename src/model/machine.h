#pragma once

#include "base/environment.h"
#include "base/version.h"
#include "model/target.h"

// What the machine's files say about its system, its driver and its GPUs.
namespace rocmcheck {

struct SourceLine {
  std::string path;
  int number = 0;
  std::string content;

  std::string str() const { return text("{}:{}: {}", path, number, content); }
  ROCMCHECK_FIELDS(path, number, content)
};

struct Distribution {
  std::string name;
  Strings ids;  // ID, then ID_LIKE.
  ROCMCHECK_FIELDS(name, ids)
};

ROCMCHECK_ENUM(ContainerEngine, docker, podman, kubernetes, apptainer, lxc)

struct Container {
  ContainerEngine engine = ContainerEngine::docker;
  bool rootless = false;
  std::optional<uint64_t> shared_memory_bytes;
  ROCMCHECK_FIELDS(engine, rootless, shared_memory_bytes)
};

struct Wsl {
  bool has_device = false;
  bool has_dxcore = false;
  ROCMCHECK_FIELDS(has_device, has_dxcore)
};

struct Selinux {
  bool enforcing = false;
  std::string context;
  std::optional<bool> containers_may_use_devices;
  ROCMCHECK_FIELDS(enforcing, context, containers_may_use_devices)
};

struct LogLine {
  std::string pattern;  // Its id in configs/kernel-log.toml.
  std::string content;
  ROCMCHECK_FIELDS(pattern, content)
};

struct System {
  std::string host_name;
  std::string kernel;
  Distribution distribution;
  uint64_t memory_bytes = 0;
  Strings kernel_parameters;                // Those that bear on GPUs.
  std::optional<std::vector<LogLine>> log;  // Absent where it cannot be read.
  std::optional<Container> container;
  std::optional<Wsl> wsl;
  Selinux selinux;
  std::string docker_context;
  ROCMCHECK_FIELDS(host_name, kernel, distribution, memory_bytes, kernel_parameters, log, container, wsl, selinux,
                   docker_context)
};

// The process on whose behalf the machine is judged: this one, or the one named by --pid.
struct Process {
  std::optional<int> pid;
  std::string root;  // Where its files are seen from here, if it lives in a container.
  std::optional<uint32_t> uid;
  uint32_t gid = 0;
  std::vector<uint32_t> groups;  // With gid.
  std::vector<uint32_t> groups_after_login;
  bool overrides_permissions = false;  // CAP_DAC_OVERRIDE
  std::string user;
  std::string home;
  std::string unit;  // The systemd service that it belongs to.
  bool is_user_unit = false;
  Environment environment;                                     // The variables that bear on ROCm.
  std::map<std::string, std::vector<SourceLine>> assignments;  // Where files set them.
  std::string executable;
  Strings loaded_libraries;  // ROCm's, with --pid.
  ROCMCHECK_FIELDS(pid, root, uid, gid, groups, groups_after_login, overrides_permissions, user, home, unit,
                   is_user_unit, environment, assignments, executable, loaded_libraries)
};

ROCMCHECK_ENUM(Access, granted, absent, permission_denied, not_permitted, invalid, failed)

struct DeviceFile {
  std::string path;
  Access access = Access::absent;
  std::string error;
  bool really_opened = false;  // Otherwise worked out from its mode and ACL.
  uint32_t mode = 0;
  uint32_t gid = 0;
  std::string group;
  Strings acl;
  ROCMCHECK_FIELDS(path, access, error, really_opened, mode, gid, group, acl)
};

struct Dkms {
  std::string version;
  std::string module;  // Its path, if built for the running kernel.
  std::optional<SourceLine> build_error;
  ROCMCHECK_FIELDS(version, module, build_error)
};

struct Driver {
  bool loaded = false;
  bool built_in = false;
  bool has_topology = false;
  std::string version;             // Only AMD's DKMS module has one.
  std::optional<Version> release;  // AMD's number for that package.
  std::optional<Dkms> dkms;
  bool secure_boot = false;
  std::vector<SourceLine> blacklists;
  Environment parameters;
  std::string ttm_module;
  std::vector<SourceLine> ttm_options;
  DeviceFile kfd;
  ROCMCHECK_FIELDS(loaded, built_in, has_topology, version, release, dkms, secure_boot, blacklists, parameters,
                   ttm_module, ttm_options, kfd)
};

struct KfdNode {
  int number = 0;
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

  bool lacks_atomics() const { return (host_link_flags.value_or(0) & 0xcU) != 0; }
  ROCMCHECK_FIELDS(number, denied, cpu_nodes_before, render, uuid, compute_units, memory_bytes, sramecc,
                   reports_cwsr_size, host_link_path, host_link_flags, users)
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
  std::string link_path;
  std::optional<uint64_t> vram_bytes;
  std::optional<uint64_t> visible_vram_bytes;
  std::optional<uint64_t> gtt_bytes;
  std::optional<double> celsius;
  std::optional<double> watts;
  std::optional<uint64_t> mes_firmware;
  std::string compute_partition;
  std::string memory_partition;
  std::map<std::string, uint64_t> uncorrectable_errors;  // By block.
  std::optional<int> voltage_offset_mv;
  std::string performance_level;
  ROCMCHECK_FIELDS(address, path, device_id, revision, driver, iommu_mode, link_width, max_link_width, link_path,
                   vram_bytes, visible_vram_bytes, gtt_bytes, celsius, watts, mes_firmware, compute_partition,
                   memory_partition, uncorrectable_errors, voltage_offset_mv, performance_level)
};

struct Gpu {
  int index = 0;
  std::string name;
  std::optional<GfxTarget> target;
  std::optional<PciAddress> pci;
  std::optional<int> partition;
  bool integrated = false;
  std::optional<bool> xnack_by_default;
  std::optional<KfdNode> node;
  std::optional<PciDevice> device;

  std::optional<uint64_t> memory_bytes() const {
    if (node && node->memory_bytes) return node->memory_bytes;
    return device && !partition ? device->vram_bytes : std::nullopt;
  }
  std::string str() const { return text("GPU {} ({}, {})", index, name, target ? target->str() : "unknown target"); }
  ROCMCHECK_FIELDS(index, name, target, pci, partition, integrated, xnack_by_default, node, device)
};

}  // namespace rocmcheck
