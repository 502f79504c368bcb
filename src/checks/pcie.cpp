#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/faults.h"
#include "model/gpu.h"
#include "model/system.h"

namespace rocmcheck {
namespace {

// Partitions of one card do not talk over PCIe.
size_t discrete_cards(const Context& context) {
  std::vector<std::optional<PciAddress>> cards;
  for (const GpuIndex index : context.chosen) {
    if (!context.gpu(index).integrated) add_once(cards, context.gpu(index).pci);
  }
  return cards.size();
}

Strings hostcall_evidence(const Context& context) {
  const std::string processor = context.remedied.target_of(context.gpu().index).value_or(GfxTarget{}).str();
  Strings evidence;
  for (const Component& component : context.components) {
    for (const Inventory& part : component.parts) {
      const auto needs = [&](const TargetTotal& total) {
        return total.target.processor == processor && total.needs_hostcall == true;
      };
      if (std::ranges::any_of(part.targets, needs))
        evidence.push_back(text("{} holds {} kernels that need them (hostcall)", part.path, processor));
    }
  }
  return evidence;
}

}  // namespace

Outcome check_pcie_atomics(const Context& context) {
  const Gpu& gpu = context.gpu();
  if (!gpu.node || !gpu.node->host_link_flags) return not_applicable();
  if (!gpu.node->lacks_atomics()) return pass("PCIe atomics reach the CPU");
  const Fault* fault = fault_from_missing_atomics(context);
  Outcome found = warn("No PCIe atomics: kernels that assert or print cannot launch");
  if (fault != nullptr) {
    found = fail("No PCIe atomics, which is the likely reason why {} {}",
                 fault->culprit.empty() ? "training" : fault->culprit,
                 fault->mishap ? "was refused" : "gives wrong results")
                .evidence(
                    "A kernel that asserts or prints needs them. Without them, some ROCm releases skip its launch and "
                    "report nothing");
  }
  found.evidence("{}: flags {}", gpu.node->host_link_path, *gpu.node->host_link_flags)
      .evidence_lines(hostcall_evidence(context));
  if (const LogLine* line = context.logged("no-atomics")) found.evidence("Kernel log: {}", line->content);
  return found.fix(restore_atomics(context));
}

Outcome check_pcie_bar(const Context& context) {
  const PciDevice& device = context.device();
  if (!device.vram_bytes || !device.visible_vram_bytes || context.gpu().integrated || discrete_cards(context) < 2)
    return not_applicable();
  if (*device.visible_vram_bytes >= *device.vram_bytes / 2) return pass("The CPU can map the GPU's memory");
  return warn("Only {} of the GPU's memory can be mapped, so GPUs cannot copy to each other directly",
              byte_size(*device.visible_vram_bytes))
      .evidence("{}/mem_info_vis_vram_total: {}", device.path, *device.visible_vram_bytes)
      .fix({"Turn on above-4G decoding and resizable BAR in the firmware settings.", {}, {Need::reboot}});
}

Outcome check_iommu(const Context& context) {
  if (discrete_cards(context) < 2) return not_applicable();
  for (const GpuIndex index : context.chosen) {
    const auto& device = context.gpu(index).device;
    if (!device || !device->iommu_mode.starts_with("DMA")) continue;
    return warn("The IOMMU translates the GPUs' transfers, which can hang work across several GPUs")
        .evidence("{}/iommu_group/type: {}", device->path, device->iommu_mode)
        .fix(add_kernel_parameter(context, "iommu=pt"));
  }
  return pass("The IOMMU does not translate the GPUs' transfers");
}

}  // namespace rocmcheck
