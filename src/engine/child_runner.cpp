#include "engine/child_runner.h"

#include "base/json_codec.h"
#include "base/parallel.h"
#include "catalog/releases.h"
#include "checks/grading.h"
#include "checks/proof.h"
#include "checks/table.h"
#include "engine/clues.h"
#include "engine/companions.h"
#include "engine/launch.h"
#include "engine/other_hip.h"
#include "engine/reset_watch.h"
#include "model/gpu.h"
#include "model/software.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "predict/coverage.h"
#include "predict/identify.h"
#include "probes/kernel_log.h"
#include "probes/runtime/runtime_probes.h"
#include "workloads/device_tests.h"

namespace rocmcheck {
namespace {

// Each child holds a PyTorch, which takes up to a gigabyte.
constexpr size_t kGpusAtOnce = 8;

Suite suite_of(const CaseId& id) { return find_check(id.check)->suite; }

// PyTorch needs these to work on any one GPU.
bool is_foundation(Suite suite) {
  return suite == Suite::hip_copies || suite == Suite::probe_kernel || suite == Suite::blas;
}

bool is_down(const std::optional<Listing>& listing) { return listing && (listing->mishap || listing->gpus.empty()); }

// The cases on that device, gathered by check.
std::vector<DeviceJob> jobs_on(std::optional<GpuIndex> gpu, const std::vector<CaseId>& cases) {
  std::vector<DeviceJob> jobs;
  for (const CaseId& id : cases) {
    if (id.gpu != gpu || suite_of(id) == Suite::first_operator) continue;
    DeviceJob* job = first_with(jobs, &DeviceJob::check, id.check);
    if (job == nullptr) job = &jobs.emplace_back(DeviceJob{id.check, suite_of(id)});
    if (!id.label.empty()) job->labels.push_back(id.label);
  }
  return jobs;
}

Command executor_launch(const Software& software, const Command& launch, bool prefers_rocblas = false) {
  const std::string& libtorch = software.torch->libtorch_executor;
  return libtorch.empty() ? python_executor(software.python->executable, launch, prefers_rocblas)
                          : libtorch_executor(libtorch, launch);
}

}  // namespace

class ChildRunner::OneRun {
 public:
  OneRun(ChildRunner& runner, const Conditions& conditions, std::span<const CaseId> cases)
      : runner_(runner),
        setup_(runner.setup_),
        cases_(cases.begin(), cases.end()),
        device_cases_(filtered(cases_, [](const CaseId& id) { return runs_on_torch_device(suite_of(id)); })),
        limit_(setup_.request.timeout),
        view_(view_under(setup_, conditions.change)),
        launch_(launch_like(setup_.process)),
        run_{.conditions = conditions} {
    launch_.environment = conditions.change.applied_to(launch_.environment);
    launch_.environment["ROCMCHECK_CHANGE"] = dump_json(encode(conditions.change));
  }

  Run make() {
    // Without a temporary folder, the user's own caches have to do, and the run says so.
    if (run_.conditions.caches == Caches::empty && !use_empty_caches()) run_.conditions.caches = Caches::own;
    if (tunes_products(launch_.environment)) keep_tuning_results_away();
    const auto host = live_host();
    const auto log_before = read_kernel_log(*host);
    std::unique_ptr<Executor> executor = start_pytorch();
    const RuntimeProbes probes(setup_.software.stack, launch_, limit_);
    list_gpus(probes);
    test_hip(probes, Suite::hip_copies, "Copying to the GPU and back");
    test_hip(probes, Suite::hip_memory, "Asking for free memory");
    test_hip(probes, Suite::probe_kernel, "Compiling and running the probe kernel");
    if (!setup_.software.stack.rocblas.empty()) test_hip(probes, Suite::blas, "Multiplying matrices with rocBLAS");
    test_hip(probes, Suite::hip_peer_copies, "Copying between the GPUs");
    test_hip(probes, Suite::ggml, "Multiplying matrices with ggml");
    if (executor && !was_interrupted()) {
      list_torch_devices(*executor);
      test_torch_devices(std::move(executor));
      test_imports();
    }
    if (log_before && setup_.request.expects_amd_gpu())
      run_.kernel_log = lines_since(*log_before, read_kernel_log(*host).value_or(Strings{}));
    append(run_.kernel_log, reset_watch_.resets());
    if (!runner_.has_run_) look_behind_failures();
    run_.complete = !was_interrupted();
    return std::move(run_);
  }

 private:
  bool wants(Suite suite) const {
    return std::ranges::any_of(cases_, [&](const CaseId& id) { return suite_of(id) == suite; });
  }

  void announce(const std::string& stage) const {
    if (!runner_.has_run_) runner_.watcher_(run_);
    runner_.progress_.on_stage(stage);
  }

  bool use_empty_caches() {
    const TemporaryFolder& folder = caches_.emplace();
    if (folder.path().empty() || (launch_.user && !folder.give_to(*launch_.user))) return false;
    for (const char* variable : kCacheVariables) launch_.environment[variable] = folder.path();
    return true;
  }

  // TunableOp would otherwise write them into the working folder, or into the user's own file.
  void keep_tuning_results_away() {
    const TemporaryFolder& folder = tuning_results_.emplace();
    if (folder.path().empty() || (launch_.user && !folder.give_to(*launch_.user))) return;
    launch_.environment["PYTORCH_TUNABLEOP_FILENAME"] = path_in(folder.path(), "results.csv");
  }

  Command torch_command() const { return executor_launch(setup_.software, launch_, run_.conditions.prefers_rocblas); }

  // Loading PyTorch and the CPU's references touch no GPU, so they go on beside the runtime's probes.
  std::unique_ptr<Executor> start_pytorch() {
    if (!wants(Suite::import_torch) && device_cases_.empty()) return nullptr;
    const Command command = torch_command();
    const TorchDevice any_gpu{"cuda"};
    const TorchDevice device = setup_.is_cpu_half() ? TorchDevice{} : setup_.request.torch_device.value_or(any_gpu);
    auto executor = std::make_unique<Executor>(command, device, limit_);
    if (device_cases_.empty()) return executor;
    if (!runner_.reference_) runner_.reference_.emplace(command, setup_.request, runner_.datasets_);
    for (const DeviceJob& job : jobs_on(device_cases_.front().gpu, device_cases_)) {
      if (job.suite == Suite::sweep) runner_.reference_->prepare_sweep(job.check.name());
    }
    return executor;
  }

  size_t planned_among(const std::vector<GpuIndex>& gpus) const {
    return filtered(runner_.plan_.gpus, [&](const PlannedGpu& gpu) { return contains(gpus, gpu.index); }).size();
  }

  void record_start(const CheckId& check, const Listing& listing, size_t expected) {
    run_.results.push_back({{check}, Start{expected, listing.gpus.size(), listing.mishap}});
  }

  void list_gpus(const RuntimeProbes& probes) {
    const Stack& stack = setup_.software.stack;
    const auto may_ask = [&](const std::string& library) { return !library.empty() && !was_interrupted(); };
    if (wants(Suite::hsa) && may_ask(stack.hsa)) {
      announce("Asking the ROCm runtime");
      run_.hsa = probes.hsa();
      record_start("runtime.hsa"_check, *run_.hsa, planned_among(view_.hsa));
    }
    if (wants(Suite::smi) && may_ask(stack.smi)) run_.smi = probes.smi();
    // Only HIP itself can say which number a GPU has under these conditions.
    const bool needs_hip =
        wants(Suite::hip) ||
        (runner_.has_run_ && std::ranges::any_of(cases_, [](const CaseId& id) { return id.gpu.has_value(); }));
    if (needs_hip && may_ask(stack.hip) && !is_down(run_.hsa)) {
      run_.hip = probes.hip();
      record_start("runtime.hip"_check, *run_.hip, planned_among(view_.hip));
    }
  }

  // Its number, if HIP lists it and nothing has gone wrong on it that later tests build on.
  std::optional<DeviceNumber> usable_number(GpuIndex gpu) const {
    if (is_down(run_.hsa) || is_down(run_.hip) || was_interrupted()) return std::nullopt;
    for (const CaseResult& result : run_.results) {
      if (result.id.gpu != gpu || grade_of(result, setup_.request.tolerances) < Grade::undecided) continue;
      if (is_foundation(suite_of(result.id)) || (result.mishap() != nullptr && result.mishap()->endangers_gpu()))
        return std::nullopt;
    }
    return device_number(setup_, view_, run_.hip, gpu);
  }

  std::vector<int> usable_peers(GpuIndex gpu) const {
    std::vector<int> peers;
    for (const PlannedGpu& other : runner_.plan_.gpus) {
      const auto number = usable_number(other.index);
      if (other.index != gpu && number) peers.push_back(number->value);
    }
    return peers;
  }

  void test_hip(const RuntimeProbes& probes, Suite suite, const std::string& stage) {
    if (setup_.software.stack.hip.empty()) return;
    std::vector<CaseResult> results;
    std::vector<HipDevices> devices;
    for (const CaseId& id : cases_) {
      const auto number = suite_of(id) == suite ? usable_number(id.gpu.value()) : std::nullopt;
      if (!number) continue;
      results.push_back({id});
      devices.push_back({number->value, usable_peers(id.gpu.value())});
    }
    if (results.empty()) return;
    announce(stage);
    in_parallel(results.size(), kGpusAtOnce, [&](size_t i) {
      HipTest test = probes.test(suite, devices[i]);
      if (test.mishap) reset_watch_.explain(*test.mishap);
      results[i].measured = std::move(test);
    });
    append(run_.results, results);
  }

  void test_imports() {
    // Some of them are far larger than PyTorch.
    constexpr int kAllowance = 2;
    if (!wants(Suite::import_companions) || !setup_.software.has_rocm_torch() || !setup_.software.python) return;
    if (run_.torch->mishap || endangered_gpu(run_) || was_interrupted()) return;
    runner_.progress_.on_stage("Importing the packages beside PyTorch");
    run_.imports = import_companions(*setup_.software.python, torch_command(), kAllowance * limit_);
  }

  HipDevices devices_of(const Fault& fault) const {
    const auto gpu = fault.id.gpu;
    if (!gpu) return {};
    return {device_number(setup_, view_, run_.hip, *gpu).value().value, usable_peers(*gpu)};
  }

  // Empty for what is not to be repeated: a wrong result has no story to tell, and a GPU that hung is left alone.
  Repeat way_to_repeat(const Fault& fault) const {
    const Suite suite = suite_of(fault.id);
    const Mishap* mishap = fault.mishap ? &*fault.mishap : nullptr;
    if (mishap != nullptr && mishap->step == "import torch") {
      return [this](const Command& launch) {
        Executor executor(executor_launch(setup_.software, launch), {}, limit_);
        executor.describe();
        return executor.finish();
      };
    }
    if (suite >= Suite::import_torch || fault.is_wrong_result() || endangered_gpu(run_)) return nullptr;
    return [this, suite, devices = devices_of(fault)](const Command& launch) {
      return RuntimeProbes(setup_.software.stack, launch, limit_).output_of(suite, devices);
    };
  }

  void look_behind_failures() {
    for (const Fault& fault : faults_in(run_, setup_.request.tolerances)) {
      const Repeat repeat = way_to_repeat(fault);
      if (!repeat || was_interrupted() || first_with(run_.clues, &Clues::check, fault.id.check) != nullptr) continue;
      runner_.progress_.on_stage("Repeating what failed, with logging on");
      run_.clues.push_back(gather_clues(fault.id.check, fault.mishap ? &*fault.mishap : nullptr, launch_, repeat));
      if (const Suite suite = suite_of(fault.id); suite < Suite::import_torch)
        run_.clues.back().working_hip = find_working_hip(setup_.software, launch_, limit_, suite, devices_of(fault));
    }
  }

  bool lacks(GpuIndex gpu, const char* name) const {
    const auto target = view_.target_of(gpu);
    const Component* component = first_with(setup_.components, &Component::name, name);
    if (!target || component == nullptr) return target && is_never_built_for(name, *target);
    return coverage_of(*component, loader_device(setup_, setup_.gpu(gpu), *target, launch_.environment)).state ==
           CoverageState::missing;
  }

  // Less those on which the runtime has already failed.
  std::vector<Device> remaining_devices() const {
    std::vector<Device> devices;
    for (const CaseId& id : device_cases_) {
      if (first_with(devices, &Device::gpu, id.gpu) != nullptr) continue;
      if (!id.gpu) {
        devices.push_back({.name = setup_.request.torch_device.value_or(TorchDevice{})});
      } else if (const auto number = usable_number(*id.gpu)) {
        devices.push_back({id.gpu, {"cuda", number}});
      }
    }
    return devices;
  }

  void list_torch_devices(Executor& executor) {
    runner_.progress_.on_stage("Loading PyTorch");
    // Listing the devices starts the runtime on each of them, which would only repeat its failure.
    const bool is_runtime_down = is_down(run_.hsa) || is_down(run_.hip);
    const bool spares_gpus = (is_runtime_down || endangered_gpu(run_)) && remaining_devices().empty();
    if (spares_gpus) executor.use_device({});
    TorchListing torch = executor.describe();
    const bool lists_gpus = !spares_gpus && setup_.software.torch->flavour == Flavour::rocm;
    record_start("torch.import"_check, torch.listing, lists_gpus ? planned_among(view_.hip) : 0);
    run_.torch = std::move(torch.listing);
    run_.torch_targets = std::move(torch.targets);
  }

  std::vector<TorchDevice> peers_of(const Device& device) const {
    std::vector<TorchDevice> peers;
    for (const PlannedGpu& other : runner_.plan_.gpus) {
      if (other.index == device.gpu || !other.has_code) continue;
      if (const auto number = usable_number(other.index)) peers.push_back({"cuda", number});
    }
    return peers;
  }

  DevicePlan plan_for(const Device& device) const {
    DevicePlan plan{.gpu = device.gpu,
                    .jobs = jobs_on(device.gpu, device_cases_),
                    .device_count = run_.devices.size(),
                    .cpu_half_only = setup_.is_cpu_half(),
                    .least_repeats = run_.conditions.least_repeats,
                    .falls_back_on_math = run_.conditions.falls_back_on_math};
    plan.explain = [this](Mishap& mishap) { reset_watch_.explain(mishap); };
    if (wants(Suite::peer_copies)) plan.peers = peers_of(device);
    if (device.gpu) plan.memory_bytes = setup_.gpu(*device.gpu).memory_bytes();
    for (const char* component : {"hipblaslt", "rocsolver"}) {
      if (device.gpu && lacks(*device.gpu, component)) plan.lacking.emplace_back(component);
    }
    return plan;
  }

  WorkloadEvents events_of(const TorchDevice& device) const {
    const Progress& progress = runner_.progress_;
    const auto show_if_wrong = [&, device](const CaseResult& result) {
      const auto* pass = result.as<OperatorResult>();
      if (pass == nullptr || grade_of(result, setup_.request.tolerances) != Grade::wrong) return;
      progress.on_wrong(device, text("{} ({}) {}", pass->operator_, name_of(pass->phase),
                                     pass->mishap ? "fails" : "gives wrong results"));
    };
    return {[&progress, device](const std::string& label) { progress.on_case(device, label); }, show_if_wrong};
  }

  // The first device gets the executor that has loaded PyTorch already.
  void test_torch_devices(std::unique_ptr<Executor> started) {
    if (run_.torch->mishap) return;
    run_.devices = filtered(remaining_devices(), [&](const Device& device) {
      return !device.gpu || device.name.number->value < std::ssize(run_.torch->gpus);
    });
    if (run_.devices.empty()) return;
    announce("Testing PyTorch");
    Reference& reference = runner_.reference_.value();
    const auto plans = mapped(run_.devices, [&](const Device& device) { return plan_for(device); });
    for (const DeviceJob& job : plans.front().jobs) {
      if (job.suite == Suite::model) reference.prepare_model(model_named(job.check.name()));
    }
    const Command command = torch_command();
    std::vector<std::vector<CaseResult>> results(plans.size());
    in_parallel(plans.size(), kGpusAtOnce, [&](size_t i) {
      const TorchDevice& device = run_.devices[i].name;
      const auto executor = i == 0 ? std::move(started) : std::make_unique<Executor>(command, device, limit_);
      executor->use_device(device);
      results[i] = test_device(*executor, reference, plans[i], events_of(device));
    });
    for (const auto& of_one_device : results) append(run_.results, of_one_device);
  }

  ChildRunner& runner_;
  const Setup& setup_;
  std::vector<CaseId> cases_;
  std::vector<CaseId> device_cases_;
  Seconds limit_;
  RuntimeView view_;
  Command launch_;
  ResetWatch reset_watch_;
  std::optional<TemporaryFolder> caches_;
  std::optional<TemporaryFolder> tuning_results_;
  Run run_;
};

Run ChildRunner::run(const Conditions& conditions, std::span<const CaseId> cases) {
  if (has_run_) progress_.on_stage("Trying " + conditions.change.str());
  Run made = OneRun(*this, conditions, cases).make();
  has_run_ = true;
  return made;
}

}  // namespace rocmcheck
