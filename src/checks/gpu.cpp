#include "model/gpu.h"

#include "catalog/releases.h"
#include "catalog/targets.h"
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/install_advice.h"
#include "checks/review.h"
#include "model/driver.h"
#include "model/software.h"
#include "model/system.h"
#include "predict/coverage.h"
#include "predict/gpu_choice.h"

namespace rocmcheck {
namespace {

// amdgpu takes its page pool from ttm, or from amdttm where the driver is AMD's own package.
std::optional<Outcome> misnamed_ttm_option(const Context& context) {
  const std::string& loaded = context.driver->ttm_module;
  const std::string other = loaded == "ttm" ? "amdttm" : "ttm";
  Strings ignored = filtered(context.system->kernel_parameters,
                             [&](const std::string& word) { return word.starts_with(other + "."); });
  bool is_also_right = std::ranges::any_of(context.system->kernel_parameters,
                                           [&](const std::string& word) { return word.starts_with(loaded + "."); });
  for (const SourceLine& line : context.driver->ttm_options) {
    if (contains(tokens(line.content), other)) ignored.push_back(line.str());
    is_also_right = is_also_right || contains(tokens(line.content), loaded);
  }
  if (loaded.empty() || ignored.empty() || is_also_right) return std::nullopt;
  return warn("The memory limit is set for {}, but this driver uses {}", other, loaded)
      .evidence_lines(ignored)
      .fix({text("Write {} in place of {} there.", loaded, other), {}, {Need::root, Need::reboot}});
}

std::string holders_of(const Context& context, const std::vector<GpuIndex>& gpus) {
  Strings holders;
  for (const GpuIndex gpu : gpus) {
    const KfdNode& node = context.gpu(gpu).node.value();
    for (size_t i = 0; i < node.users.size(); ++i) {
      const std::string name = i < node.user_programs.size() ? node.user_programs[i] : "";
      add_once(holders, text("process {}{}", node.users[i], name.empty() ? "" : text(" ({})", name)));
    }
  }
  return "/sys/class/kfd/kfd/proc lists " + join_first(holders, 8);
}

}  // namespace

Outcome check_gpu_present(const Context& context) {
  if (!context.gpus.empty()) return pass("{} found", count_of(context.gpus.size(), "AMD GPU"));
  if (context.wsl != nullptr) return skip("Under WSL2 only the ROCm runtime can list GPUs, and it has listed none");
  Strings evidence = {"/sys/bus/pci/devices has no display controller or accelerator with AMD's vendor id 0x1002",
                      "/sys/class/kfd lists no GPU node"};
  if (context.windows != nullptr) evidence = {"The Device Manager has no display adapter with AMD's vendor id 1002"};
  return fail("No AMD GPU was found")
      .evidence_lines(evidence)
      .fix({"If there should be one, check its seating and power, the firmware settings, and any passthrough. "
            "If no GPU is expected here, pass --cpu-only. `rocmcheck demo` shows what a diagnosis looks like.",
            {"rocmcheck --cpu-only", "rocmcheck demo"}});
}

Outcome check_gpu_support(const Context& context) {
  const auto& target = context.gpu().target;
  const auto rocm = context.rocm;
  if (!target || find_target(*target) == nullptr) return skip("This GPU's target is not rated");
  if (!rocm) return skip("There is no ROCm release to look up");
  const auto supported = is_officially_supported(*rocm, *target);
  if (!supported) return skip("ROCm {} is not rated", *rocm);
  if (*supported) return pass("ROCm {} supports {}", *rocm, *target);
  const std::string title = text("AMD does not support {} in ROCm {}", *target, *rocm);
  const std::string evidence =
      text("{} is not in that release's list, so AMD may decline bug reports for it", context.gpu());
  // That matters only once something goes wrong on it, and no setting helps.
  const auto is_here = [&](const Fault& fault) { return fault.id.gpu == context.subject; };
  if (context.review->cure || std::ranges::none_of(context.review->faults, is_here))
    return pass("{}", title).evidence("{}", evidence);
  return warn("{}", title).evidence("{}", evidence).fix(install_pytorch(context));
}

Outcome check_gpu_memory(const Context& context) {
  const Gpu& gpu = context.gpu();
  const PciDevice& device = context.device();
  if (!gpu.node || !gpu.node->memory_bytes) return not_applicable();
  const uint64_t offered = *gpu.node->memory_bytes;
  if (!gpu.integrated) return pass("{} of video memory", byte_size(offered));
  const std::string pools = text("{}: {} set aside for the GPU, and {} of shared memory (GTT)", device.path,
                                 byte_size(device.vram_bytes.value_or(0)), byte_size(device.gtt_bytes.value_or(0)));
  if (offered < device.vram_bytes.value_or(0) / 2) {
    return warn("ROCm is offered only {} of this GPU's {}", byte_size(offered),
                byte_size(device.vram_bytes.value_or(0)))
        .evidence("{}", pools)
        .evidence("Kernel {}", context.system->kernel)
        .fix({"Install kernel 6.16.9 or later.", {}, {Need::root, Need::reboot}});
  }
  if (const auto misnamed = misnamed_ttm_option(context)) return *misnamed;
  if (offered > 1U << 30U)
    return pass("ROCm can use {} on this integrated GPU", byte_size(offered)).evidence("{}", pools);
  return warn("ROCm can use only {} on this integrated GPU", byte_size(offered))
      .evidence("{}", pools)
      .fix({"For larger models, raise the UMA frame buffer size in the firmware settings. From Linux 6.10, ROCm can "
            "also use the shared memory.",
            {},
            {Need::reboot}});
}

Outcome check_gpu_tuning(const Context& context) {
  const PciDevice& device = context.device();
  if (const int offset = device.voltage_offset_mv.value_or(0); offset < 0) {
    const std::string file = device.path + "/pp_od_clk_voltage";
    return warn("The GPU is undervolted by {} mV, which can spoil long runs that short tests pass",
                -static_cast<int64_t>(offset))
        .evidence("{}/pp_od_clk_voltage: OD_VDDGFX_OFFSET {}mV", device.path, offset)
        .fix({"Restore the stock voltage, also in the tool that set it.",
              {ShellCommand("echo r | sudo tee {}", {file}), ShellCommand("echo c | sudo tee {}", {file})},
              {Need::root}});
  }
  if (device.performance_level.empty()) return not_applicable();
  const std::string file = device.path + "/power_dpm_force_performance_level";
  if (device.performance_level != "low" && !device.performance_level.starts_with("profile_min")) {
    return pass("No undervolt; the performance level is {}", device.performance_level);
  }
  return warn("The GPU's clocks are held at their lowest")
      .evidence("{}: {}", file, device.performance_level)
      .fix({"Let the driver choose the clocks.", {ShellCommand("echo auto | sudo tee {}", {file})}, {Need::root}});
}

// Installers choose the ROCm build as soon as they see a Ryzen's graphics.
Outcome check_other_vendor(const Context& context) {
  if (!context.system->runs_nvidia_driver || !context.software.has_rocm_torch()) return not_applicable();
  const auto is_likely_meant = [&](const Gpu& gpu) {
    return !gpu.integrated || runs_natively(context, gpu) || context.as_given.overridden_by.contains(gpu.index);
  };
  if (std::ranges::any_of(context.gpus, is_likely_meant))
    return pass("There is an NVIDIA GPU too, which this ROCm build of PyTorch does not use");
  return warn("This ROCm build of PyTorch cannot use the NVIDIA GPU")
      .evidence("NVIDIA's driver is loaded, and {}",
                context.gpus.empty() ? "there is no AMD GPU" : "the only AMD GPU is an integrated one")
      .fix({"To compute on the NVIDIA GPU, install the CUDA build of PyTorch instead. The other findings then do not "
            "matter."});
}

Outcome check_gpu_busy(const Context& context) {
  const Gpu& gpu = context.gpu();
  if (!gpu.node || gpu.node->users.empty() || context.request.level == Level::passive) return not_applicable();
  if (contains(context.request.gpus, gpu.index))
    return pass("The GPU is in use, and is tested because --gpu names it")
        .evidence("{}", holders_of(context, {gpu.index}));
  const auto busy = filtered(context.chosen, [&](GpuIndex other) { return is_left_to_others(context, other); });
  if (gpu.index != busy.front()) return left_to("gpu.busy"_check);
  Outcome found = warn("Another process computes on this GPU, so it was not tested");
  if (busy.size() > 1) found = warn("Other processes compute on GPUs {}, so these were not tested", join(busy));
  return found.evidence("{}", holders_of(context, busy))
      .fix({"Wait for that to end, or name the GPUs to test them all the same.",
            {rerun(context, {"--gpu", join(context.chosen, ",")})}});
}

Outcome check_npu(const Context& context) {
  if (context.npus->empty()) return not_applicable();
  const PciDevice& npu = context.npus->front();
  return pass("There is a Ryzen AI NPU; PyTorch does not use it")
      .evidence("{}, with {}", npu.path, npu.driver.empty() ? "no driver" : npu.driver);
}

}  // namespace rocmcheck
