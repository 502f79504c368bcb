#include "checks/table.h"

#include "checks/areas.h"

namespace rocmcheck {
namespace {

using enum Scope;

template <class Argument>
auto with(Outcome (*judge)(const Context&, Argument), std::decay_t<Argument> argument) {
  return [=](const Context& context) { return judge(context, argument); };
}

std::vector<Check> machine_checks() {
  return {
      {"wsl.device", "Under WSL2, /dev/dxg and libdxcore.so are there", machine, check_wsl_device},
      {"gpu.present", "There is an AMD GPU", machine, check_gpu_present, {"wsl.device"}},
      {"gpu.npu", "Lists a Ryzen AI NPU, which PyTorch does not use", machine, check_npu},
      {"driver.bound",
       "amdgpu drives the GPUs and offers them for compute; if not, why",
       machine,
       check_driver_bound,
       {"gpu.present"}},
      {"driver.version",
       "AMD's driver package is one that this ROCm is tested with",
       machine,
       check_driver_version,
       {"driver.bound"}},
      {"driver.log",
       "The kernel log shows no GPU hangs, resets or faults",
       machine,
       check_driver_log,
       {"driver.bound"}},
      {"driver.known_bugs", "The kernel, firmware and ROCm are no combination that is known to go wrong", chosen_gpu,
       with(check_known_bugs, "driver.known_bugs")},
      {"access.kfd", "/dev/kfd opens", machine, check_kfd_access, {"driver.bound"}},
      {"access.render", "The GPUs' render nodes open", machine, check_render_access, {"access.kfd"}},
      {"access.sudo", "The run is not under sudo, which would test root's access and root's Python", machine,
       check_sudo},
      {"container.shm", "The container's /dev/shm is large enough for data loaders and collectives", machine,
       check_shared_memory},
      {"container.engine", "Docker does not run in Docker Desktop's virtual machine, which has no GPU", machine,
       check_container_engine},
      {"gpu.support", "AMD supports the GPU's target in this ROCm release", chosen_gpu, check_gpu_support},
      {"gpu.memory", "ROCm offers the memory that the GPU has", chosen_gpu, check_gpu_memory},
      {"gpu.policy",
       "The GPUs are of the number, targets and size that the policy demands",
       machine,
       check_gpu_policy,
       {"driver.bound"}},
      {"gpu.ras", "The GPU has counted no uncorrectable errors", every_gpu, check_gpu_ras},
      {"gpu.tuning", "The GPU runs at its stock voltage and clocks", chosen_gpu, check_gpu_tuning},
      {"gpu.partitions", "Lists how the cards are partitioned, and whether they all agree", machine,
       check_gpu_partitions},
      {"gpu.busy", "No other process computes on the GPU", chosen_gpu, check_gpu_busy},
      {"pcie.atomics", "PCIe atomics reach the CPU", chosen_gpu, check_pcie_atomics},
      {"pcie.link", "The PCIe link is not far narrower than the card's", chosen_gpu, check_pcie_link},
      {"pcie.bar", "With several GPUs, the CPU can map all of their memory", chosen_gpu, check_pcie_bar},
      {"pcie.iommu", "With several GPUs, the IOMMU does not translate their transfers", machine, check_iommu},
  };
}

std::vector<Check> software_checks() {
  const Strings before_kernels = {"override.value", "override.needed", "torch.build"};
  const Strings after_rocblas = {"kernels.rocblas"};
  return {
      {"image.rocm", "The image has ROCm, and GPU code to judge", machine, check_image_rocm},
      {"image.python", "The image's PATH leads to the Python that has PyTorch", machine, check_image_python},
      {"image.targets", "Without --target, lists the targets that the image supports", machine, check_image_targets},
      {"torch.build", "PyTorch is a ROCm build", machine, check_torch_build, {"gpu.present", "image.rocm"}},
      {"torch.companions",
       "torchvision, torchaudio and Triton match PyTorch",
       machine,
       check_torch_companions,
       {"torch.build"}},
      {"torch.settings", "No allocator setting is one that is reported to corrupt tensors", machine,
       check_torch_settings},
      {"torch.known_bugs", "This PyTorch has no known fault on this GPU", chosen_gpu,
       with(check_known_bugs, "torch.known_bugs")},
      {"rocm.install", "Lists each ROCm that is installed, and the one in use", machine, check_rocm_install},
      {"rocm.libraries", "Every library that PyTorch or ROCm needs can be found", machine, check_rocm_libraries},
      {"rocm.symbols", "No older library, such as conda's libstdc++, shadows the one that ROCm needs", machine,
       check_rocm_symbols},
      {"rocm.versions", "One process gets one ROCm", machine, check_rocm_versions},
      {"rocm.execstack", "No library asks for an executable stack that glibc would refuse", machine,
       check_executable_stack},
      {"rocm.path", "ROCm 6 does not lie in a path with a space", machine, check_rocm_path},
      {"rocm.loader_path", "Programs that bring no ROCm can find the system's", machine, check_loader_path},
      {"rocm.amd_smi", "Python has one build of amd_smi at most", machine, check_amd_smi},
      {"rocm.cache", "MIOpen's caches are writable, local and intact", machine, check_miopen_cache},
      {"rocm.policy", "ROCm, PyTorch, the kernel and the driver have versions that the policy allows", machine,
       check_version_policy},
      {"wsl.runtime",
       "Under WSL2, the HSA runtime is one that can use /dev/dxg",
       machine,
       check_wsl_runtime,
       {"wsl.device"}},
      {"wsl.known_bugs", "This librocdxg has no known fault on this GPU", chosen_gpu,
       with(check_known_bugs, "wsl.known_bugs")},
      {"override.value", "HSA_OVERRIDE_GFX_VERSION, if set, is well formed, needed and sound for every GPU", machine,
       check_override_value},
      {"override.needed",
       "The GPU runs the installed code without a further override",
       chosen_gpu,
       check_override_needed,
       {"override.value"}},
      {"visibility.filter",
       "The *_VISIBLE_DEVICES variables leave the GPUs that they seem to name",
       machine,
       check_visibility_filter,
       {"gpu.present"}},
      {"visibility.integrated", "No integrated GPU gets in a discrete one's way", machine, check_integrated_gpu},
      {"kernels.torch", "PyTorch holds code for the GPU", chosen_gpu, with(check_component, "torch"), before_kernels},
      {"kernels.rocblas",
       "rocBLAS holds code and Tensile files for the GPU",
       chosen_gpu,
       with(check_component, "rocblas"),
       {"override.value", "override.needed", "kernels.torch"}},
      {"kernels.programs", "In an image without PyTorch, the programs hold code for the target", chosen_gpu,
       with(check_component, "programs"), after_rocblas},
      {"kernels.hipblaslt", "hipBLASLt has files for the GPU; this affects only speed", chosen_gpu,
       with(check_component, "hipblaslt"), after_rocblas},
      {"kernels.aotriton", "AOTriton has fast attention for the GPU; this affects only speed", chosen_gpu,
       with(check_component, "aotriton"), after_rocblas},
      {"kernels.miopen", "MIOpen has tuning data for the GPU; this affects only speed", chosen_gpu,
       with(check_component, "miopen"), after_rocblas},
      {"kernels.rccl", "With several GPUs, RCCL holds code for each", chosen_gpu, with(check_component, "rccl"),
       after_rocblas},
      {"kernels.libraries", "rocSOLVER, rocSPARSE and rocRAND hold code for the GPU", chosen_gpu,
       with(check_components, Role::feature), after_rocblas},
      {"kernels.extensions", "vLLM, flash-attn, bitsandbytes, xformers and torchvision hold code for the GPU",
       chosen_gpu, with(check_components, Role::extension), after_rocblas},
      {"kernels.policy", "The installed code covers the targets that the policy demands", machine, check_code_policy},
      {"rocm.target",
       "The HSA runtime is new enough to know the GPU",
       chosen_gpu,
       check_runtime_target,
       {"override.value", "override.needed"}},
  };
}

std::vector<Check> runtime_checks() {
  const Strings before_hsa = {"access.render", "rocm.libraries",    "rocm.symbols", "rocm.execstack",
                              "wsl.runtime",   "visibility.filter", "rocm.target"};
  return {
      {"runtime.hsa", "The HSA runtime starts and lists the GPUs", machine, check_hsa, before_hsa, Stage::hsa,
       Level::runtime},
      {"runtime.smi",
       "rocm-smi-lib, if installed, lists the GPUs",
       machine,
       check_smi,
       {"driver.bound"},
       Stage::smi,
       Level::runtime},
      {"runtime.hip", "HIP starts and lists the GPUs", machine, check_hip, {"runtime.hsa"}, Stage::hip, Level::runtime},
      {"runtime.agreement",
       "sysfs, HSA, SMI, HIP and PyTorch agree on the GPUs",
       machine,
       check_agreement,
       {"runtime.hip"},
       Stage::hip,
       Level::runtime},
      {"runtime.copies",
       "Copies to the GPU and back keep every bit",
       chosen_gpu,
       check_hip_copies,
       {"runtime.hip", "rocm.target", "gpu.busy"},
       Stage::copies,
       Level::runtime},
      {"runtime.kernel",
       "A kernel compiled for the GPU computes what the host does",
       chosen_gpu,
       check_probe_kernel,
       {"runtime.copies"},
       Stage::kernel,
       Level::runtime},
      {"torch.import",
       "PyTorch loads",
       machine,
       check_torch_import,
       {"torch.build", "rocm.libraries", "rocm.symbols", "rocm.execstack"},
       Stage::torch,
       Level::standard,
       false},
      {"torch.device",
       "PyTorch sees the device and runs an operator on it",
       device,
       check_torch_device,
       {"torch.import", "runtime.kernel", "kernels.rocblas", "rocm.path", "rocm.versions", "rocm.amd_smi"},
       Stage::device,
       Level::standard,
       false},
  };
}

Check numerics(const std::string& group, const std::string& summary, Level level = Level::standard) {
  const std::string id = "numerics." + group;
  Strings after = {group == "copies" ? "torch.device" : "numerics.copies"};
  if (group == "convolution") after.emplace_back("rocm.cache");
  return {id, summary, device, with(check_operators, id), after, Stage::device, level, false};
}

Check workload(const std::string& name, const std::string& summary, Level level = Level::standard) {
  Strings after = {"torch.device"};
  if (name != "linear" && name != "decoder") after.emplace_back("rocm.cache");
  return {"workload." + name, summary, device, with(check_workload, name), after, Stage::device, level, false};
}

// They run in this order, so the cheap ones come first.
std::vector<Check> device_checks() {
  return {
      numerics("copies", "PyTorch's copies, layout changes and conversions are exact"),
      numerics("reductions", "Sums, extremes and comparisons match float64"),
      numerics("elementwise", "Element-wise operators and optimiser updates match float64"),
      numerics("indexing", "Gathers, scatters and embeddings match float64"),
      numerics("matmul", "Matrix products match float64"),
      numerics("softmax", "Softmax and losses match float64"),
      numerics("pooling", "Pooling and upsampling match float64"),
      numerics("norms", "Batch, layer, group and RMS norms match float64"),
      numerics("random", "Random numbers have the right mean and spread, and do not repeat"),
      numerics("attention", "Attention matches float64 on each back end"),
      numerics("convolution", "Convolutions and their gradients match float64"),
      workload("linear", "Linear regression trains as on the CPU"),
      workload("mnist", "The MNIST CNN trains as on the CPU"),
      workload("cifar", "The CIFAR CNN trains as on the CPU"),
      workload("resnet18", "ResNet-18 trains as on the CPU", Level::full),
      workload("decoder", "A Qwen2-shaped decoder gives the CPU's logits, in prefill and cached decoding", Level::full),
      numerics("memory", "Device memory holds the patterns written to it", Level::full),
      numerics("allocator", "Live tensors survive heavy allocation around them", Level::full),
      numerics("peer_copies", "Copies to each other GPU keep every bit", Level::full),
      {"numerics.throughput",
       "A large matrix product is faster on the device than on the CPU",
       device,
       check_throughput,
       {"numerics.copies"},
       Stage::device,
       Level::full,
       false},
  };
}

}  // namespace

const std::vector<Check>& all_checks() {
  static const std::vector<Check> checks = [] {
    std::vector<Check> all;
    for (const auto& part : {machine_checks(), software_checks(), runtime_checks(), device_checks()}) append(all, part);
    return all;
  }();
  return checks;
}

Strings check_ids() { return mapped(all_checks(), &Check::id); }

}  // namespace rocmcheck
