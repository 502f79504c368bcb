#include "base/lists.h"
#include "catalog/targets.h"
#include "probes/machine.h"
#include "probes/pci.h"
#include "probes/topology.h"

namespace rocmcheck {
namespace {

// libdrm's table tells products with one device id apart by revision.
std::string retail_name(const std::string& table, const PciDevice& device) {
  const std::string key = text("\n{:04X},\t{:02X},\t", device.device_id, device.revision);
  const size_t at = table.find(key);
  if (at == std::string::npos) return {};
  const std::string name = trim(table.substr(at + key.size(), table.find('\n', at + 1) - at - key.size()));
  return name.starts_with("AMD ") ? name.substr(4) : name;
}

void name_and_classify(Gpu& gpu, const std::string& retail_names, const Driver& driver) {
  const TargetInfo* info = gpu.target ? find_target(*gpu.target) : nullptr;
  if (gpu.device) gpu.name = retail_name(retail_names, *gpu.device);
  if (gpu.name.empty()) gpu.name = info == nullptr ? "AMD GPU" : info->products;
  gpu.integrated = info != nullptr && info->integrated;
  const std::string noretry = value_or_empty(driver.parameters, "noretry");
  if (noretry == "0" || noretry == "1") gpu.xnack_by_default = noretry == "0";
}

Gpu from_node(const TopologyNode& node, const std::vector<TopologyNode>& nodes, const std::vector<PciDevice>& devices) {
  Gpu gpu{.target = node.target, .pci = node.location, .node = node.node};
  if (!node.location) return gpu;
  // A virtual function has a PCI device of its own; a partition only borrows the function bits.
  const auto is_partition = [&](const TopologyNode& other) {
    return other.location && other.location->slot() == node.location->slot() && other.location->function != 0 &&
           first_with(devices, &PciDevice::address, *other.location) == nullptr;
  };
  if (std::ranges::any_of(nodes, is_partition)) {
    gpu.partition = static_cast<int>(node.location->function);
    gpu.pci = node.location->slot();
  }
  if (const auto* device = first_with(devices, &PciDevice::address, *gpu.pci)) gpu.device = *device;
  return gpu;
}

void attach_device(Gpu& gpu, const PciDevice& device) {
  gpu.device = device;
  gpu.pci = device.address;
  if (const auto* info = find_target_of_device(device.device_id)) gpu.target = info->name;
}

// A node that the cgroup hides does not say which card it is. Without this, it would be listed twice.
void match_denied_nodes(std::vector<Gpu>& gpus, std::vector<PciDevice>& unmatched) {
  const auto is_denied = [](const Gpu& gpu) { return gpu.node->denied; };
  const auto is_driven = [](const PciDevice& device) { return device.driver == "amdgpu"; };
  const auto driven = filtered(unmatched, is_driven);
  const auto denied = static_cast<size_t>(std::ranges::count_if(gpus, is_denied));
  if (denied == 0) return;
  std::erase_if(unmatched, is_driven);
  size_t next = 0;
  for (Gpu& gpu : gpus) {
    if (is_denied(gpu) && denied == driven.size()) attach_device(gpu, driven[next++]);
  }
}

}  // namespace

std::vector<Gpu> probe_gpus(const Host& host, const Process& process, const Driver& driver) {
  const auto nodes = probe_topology(host, process);
  const auto devices = probe_pci_gpus(host);
  auto gpus = mapped(nodes, [&](const TopologyNode& node) { return from_node(node, nodes, devices); });
  auto unmatched =
      filtered(devices, [&](const PciDevice& device) { return !first_with(gpus, &Gpu::pci, device.address); });
  match_denied_nodes(gpus, unmatched);
  for (const PciDevice& device : unmatched) attach_device(gpus.emplace_back(), device);

  std::string retail_names;
  for (const char* table : {"/opt/amdgpu/share/libdrm/amdgpu.ids", "/usr/share/libdrm/amdgpu.ids"}) {
    if (!devices.empty()) retail_names += host.read(table).value_or("");
  }
  int index = 0;
  for (Gpu& gpu : gpus) {
    gpu.index = GpuIndex(index++);
    name_and_classify(gpu, retail_names, driver);
  }
  return gpus;
}

}  // namespace rocmcheck
