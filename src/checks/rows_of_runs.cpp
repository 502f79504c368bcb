// The rows for what has to run.

#include "checks/areas.h"
#include "checks/rows.h"

namespace rocmcheck {
namespace {

Check numerics(const std::string& group, const std::string& summary, Suite suite = Suite::sweep) {
  const CheckId id("numerics." + group);
  Check check{.id = id,
              .summary = summary,
              .judge = with(check_operators, id),
              .scope = Scope::device,
              .after = {"numerics.copies"_check},
              .suite = suite,
              .level = suite == Suite::sweep ? Level::standard : Level::full};
  if (group == "copies") check.after = {"torch.device"_check};
  if (group == "peer_copies") check.after.push_back("runtime.peer_copies"_check);
  if (group == "convolution") check.after.push_back("rocm.cache"_check);
  return check;
}

Check full_sweep(const std::string& group, const std::string& summary) {
  Check check = numerics(group, summary);
  check.level = Level::full;
  return check;
}

Check workload(const std::string& name, const std::string& summary, Level level = Level::standard) {
  const CheckId id("workload." + name);
  Check check{.id = id,
              .summary = summary,
              .judge = with(check_workload, id),
              .scope = Scope::device,
              .after = {"torch.device"_check},
              .suite = Suite::model,
              .level = level};
  const bool has_convolutions = name != "linear" && name != "decoder";
  if (has_convolutions) check.after.push_back("rocm.cache"_check);
  return check;
}

Check collective(Collective operation, const std::string& summary) {
  Check check{.id = check_of(operation),
              .summary = summary,
              .judge = with(check_collective, operation),
              .platforms = kLinuxMachines,
              .after = {"collective.all_reduce"_check},
              .suite = Suite::collective,
              .level = Level::full};
  if (operation == Collective::all_reduce) {
    check.after = {"collective.nodes"_check, "torch.device"_check, "kernels.rccl"_check};
    check.level = Level::standard;
  }
  return check;
}

}  // namespace

std::vector<Check> runtime_checks() {
  return {
      {.id = "runtime.hsa"_check,
       .summary = "The HSA runtime starts and lists the GPUs",
       .judge = check_hsa,
       .platforms = kAllButWindows,
       .after = {"access.render"_check, "rocm.libraries"_check, "rocm.symbols"_check, "rocm.execstack"_check,
                 "wsl.runtime"_check, "visibility.filter"_check, "rocm.target"_check},
       .suite = Suite::hsa,
       .level = Level::runtime},
      {.id = "runtime.smi"_check,
       .summary = "rocm-smi-lib or amd-smi, if installed, lists the GPUs",
       .judge = check_smi,
       .platforms = kAllButWindows,
       .after = {"driver.bound"_check},
       .suite = Suite::smi,
       .level = Level::runtime},
      {.id = "runtime.hip"_check,
       .summary = "HIP starts and lists the GPUs",
       .judge = check_hip,
       .after = {"runtime.hsa"_check, "windows.driver"_check, "windows.cpp_runtime"_check, "windows.imports"_check,
                 "windows.app_control"_check},
       .suite = Suite::hip,
       .level = Level::runtime},
      {.id = "runtime.agreement"_check,
       .summary = "sysfs, HSA, SMI, HIP and PyTorch agree on the GPUs",
       .judge = check_agreement,
       .after = {"runtime.hip"_check},
       .suite = Suite::hip,
       .level = Level::runtime},
      {.id = "runtime.copies"_check,
       .summary = "Copies to the GPU and back keep every bit",
       .judge = check_hip_copies,
       .scope = Scope::chosen_gpu,
       .after = {"runtime.hip"_check, "rocm.target"_check, "gpu.busy"_check},
       .suite = Suite::hip_copies,
       .level = Level::runtime},
      {.id = "runtime.memory"_check,
       .summary = "HIP says how much memory is free",
       .judge = check_hip_memory,
       .scope = Scope::chosen_gpu,
       .after = {"runtime.copies"_check},
       .suite = Suite::hip_memory,
       .level = Level::runtime},
      {.id = "runtime.kernel"_check,
       .summary = "A kernel compiled for the GPU computes what the host does",
       .judge = check_probe_kernel,
       .scope = Scope::chosen_gpu,
       .after = {"runtime.copies"_check},
       .suite = Suite::probe_kernel,
       .level = Level::runtime},
      {.id = "runtime.blas"_check,
       .summary = "rocBLAS multiplies matrices in float32 and float16 as the host does",
       .judge = check_blas,
       .scope = Scope::chosen_gpu,
       .after = {"runtime.kernel"_check, "kernels.rocblas"_check, "rocm.path"_check},
       .suite = Suite::blas,
       .level = Level::runtime},
      {.id = "runtime.peer_copies"_check,
       .summary = "With several GPUs, copies between them through HIP keep every bit",
       .judge = check_hip_peer_copies,
       .scope = Scope::chosen_gpu,
       .after = {"runtime.kernel"_check},
       .suite = Suite::hip_peer_copies,
       .level = Level::runtime},
      {.id = "app.products"_check,
       .summary = "ggml's products in f32, f16 and quantised types match its CPU back end",
       .judge = check_ggml_products,
       .scope = Scope::chosen_gpu,
       .platforms = kMachines,
       .after = {"runtime.blas"_check, "kernels.programs"_check},
       .suite = Suite::ggml,
       .level = Level::standard},
      {.id = "torch.import"_check,
       .summary = "PyTorch loads",
       .judge = check_torch_import,
       .after = {"torch.build"_check, "rocm.libraries"_check, "rocm.symbols"_check, "rocm.execstack"_check,
                 "windows.cpp_runtime"_check, "windows.imports"_check, "windows.app_control"_check},
       .suite = Suite::import_torch,
       .level = Level::standard},
      {.id = "torch.imports"_check,
       .summary = "torchvision, Triton, vLLM and the like can be imported after PyTorch",
       .judge = check_torch_imports,
       .after = {"torch.import"_check},
       .suite = Suite::import_companions,
       .level = Level::standard},
      {.id = "torch.device"_check,
       .summary = "PyTorch sees the device and runs an operator on it",
       .judge = check_torch_device,
       .scope = Scope::device,
       .after = {"torch.import"_check, "runtime.kernel"_check, "runtime.blas"_check, "kernels.rocblas"_check,
                 "rocm.path"_check, "rocm.versions"_check, "rocm.amd_smi"_check},
       .suite = Suite::first_operator,
       .level = Level::standard},
  };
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
      full_sweep("sequences", "LSTM, GRU and the CTC loss match float64"),
      full_sweep("fft", "Fourier transforms match float64"),
      full_sweep("linalg", "Solvers and decompositions match float64"),
      numerics("fp8", "Products in the fp8 formats that the GPU has match float64", Suite::feature),
      numerics("autocast", "Autocast with a gradient scaler skips an overflow, and takes the right step",
               Suite::feature),
      numerics("compile", "What torch.compile makes matches eager PyTorch", Suite::feature),
      numerics("triton", "Triton kernels match eager PyTorch", Suite::feature),
      numerics("graphs", "A captured graph, replayed on new inputs, matches eager PyTorch", Suite::feature),
      numerics("memory", "Device memory holds the patterns written to it", Suite::memory),
      numerics("allocator", "Live tensors survive heavy allocation around them", Suite::allocator),
      numerics("peer_copies", "Copies to each other GPU keep every bit", Suite::peer_copies),
      {.id = "numerics.throughput"_check,
       .summary = "A large matrix product is faster on the device than on the CPU",
       .judge = check_throughput,
       .scope = Scope::device,
       .after = {"numerics.copies"_check},
       .suite = Suite::throughput,
       .level = Level::full},
  };
}

std::vector<Check> collective_checks() {
  return {
      {.id = "collective.nodes"_check,
       .summary = "Under srun or torchrun, every task of the job answers, and has a GPU",
       .judge = check_nodes,
       .platforms = kLinuxMachines,
       .after = {"torch.device"_check},
       .suite = Suite::collective,
       .level = Level::standard},
      collective(Collective::all_reduce, "With several GPUs, an all-reduce through torch.distributed is exact"),
      collective(Collective::all_gather, "With several GPUs, all-gathers of each size are exact"),
      collective(Collective::reduce_scatter, "With several GPUs, reduce-scatters of each size are exact"),
      collective(Collective::broadcast, "With several GPUs, broadcasts of each size are exact"),
      collective(Collective::all_to_all, "With several GPUs, all-to-alls of each size are exact"),
  };
}

std::vector<Check> soak_checks() {
  const auto row = [](const char* name, const char* summary, Outcome (*judge)(const Context&)) {
    return Check{.id = CheckId(text("soak.{}", name)),
                 .summary = summary,
                 .judge = judge,
                 .scope = Scope::device,
                 .platforms = kMachines,
                 .after = {"torch.device"_check},
                 .suite = Suite::soak,
                 .level = Level::standard};
  };
  return {row("results", "Under soak, every result has the right bits", check_soak_results),
          row("safety", "Under soak, the GPU stays within its limits and counts no new error", check_soak_safety),
          row("health", "After a soak, the GPU's counters, links and throttling are no worse", check_soak_health),
          row("speed", "Under soak, the GPU is as fast as its equals", check_soak_speed)};
}

std::vector<Check> program_checks() {
  const auto row = [](const char* name, const char* summary, Outcome (*judge)(const Context&)) {
    Check check{.id = CheckId(text("program.{}", name)),
                .summary = summary,
                .judge = judge,
                .platforms = kMachines,
                .suite = Suite::program,
                .level = Level::standard};
    if (judge != check_watched) check.after = {"program.watched"_check};
    return check;
  };
  return {row("watched", "Under verify, the program ran operators on the device", check_watched),
          row("operators", "Under verify, the program's operators match float64", check_program_operators),
          row("nan", "Under verify, no call turns inputs without NaN into NaN", check_first_nan)};
}

// evaluate.cpp and requirements.cpp make their findings.
std::vector<Check> run_checks() {
  return {
      {.id = "run.environment"_check,
       .summary = "No result relies on a variable that you lack, unless another check fails for that reason",
       .scope = Scope::run},
      {.id = "run.selection"_check, .summary = "At least one of the selected checks applies", .scope = Scope::run},
  };
}

}  // namespace rocmcheck
