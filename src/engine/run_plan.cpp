#include "engine/run_plan.h"

#include "checks/proof.h"
#include "checks/selection.h"
#include "engine/cure_search.h"
#include "model/software.h"
#include "predict/ollama.h"

namespace rocmcheck {
namespace {

using Devices = std::vector<std::optional<GpuIndex>>;

// LibTorch can gain a back end from libraries that its files do not name.
bool torch_may_use_amd_gpus(const Setup& setup) {
  const auto& torch = setup.software.torch;
  return torch && (torch->flavour == Flavour::rocm || !torch->libtorch_executor.empty());
}

// Whoever leaves out the checks that foresee missing code wants to have it tried.
bool overrules_coverage(const Selection& selection) {
  return "kernels.torch"_check.matches_any_of(selection.skip) || "kernels.rocblas"_check.matches_any_of(selection.skip);
}

Devices torch_devices(const Setup& setup, const Plan& plan, const Selection& selection) {
  if (setup.request.torch_device || setup.is_cpu_half()) return {std::nullopt};
  Devices devices;
  if (!torch_may_use_amd_gpus(setup)) return devices;
  for (const PlannedGpu& gpu : plan.gpus) {
    if (gpu.has_code || overrules_coverage(selection)) devices.emplace_back(gpu.index);
  }
  return devices;
}

bool has_use(const Check& check, const Setup& setup) {
  if (!contains(check.platforms, setup.platform) || !concerns(check, setup)) return false;
  const auto& ggml = setup.software.stack.ggml;
  if (check.suite == Suite::ggml && (!ggml || !ggml_computes_with_rocm(setup) || ggml->base.empty())) return false;
  if (check.is_about_amd()) return setup.request.expects_amd_gpu() && !setup.is_cpu_half();
  if (!setup.software.torch) return false;
  return !setup.is_cpu_half() || check.suite == Suite::import_torch || check.suite == Suite::model;
}

bool can_run_on(const Check& check, const PlannedGpu& gpu, const Plan& plan, const Selection& selection) {
  if (check.suite == Suite::blas || check.suite == Suite::ggml) return gpu.has_code || overrules_coverage(selection);
  return check.suite != Suite::hip_peer_copies || plan.gpus.size() > 1;
}

// What a run with other variables compiles or tunes must not stay in the user's caches.
Conditions conditions_under(const EnvironmentChange& change) {
  return {change, change.empty() ? Caches::own : Caches::empty};
}

bool may_have_cure(const Setup& setup) {
  // No variable gives access to a device.
  if (setup.request.expects_amd_gpu() && !predict_runtime(setup, setup.environment).devices_open) return false;
  // The workarounds are ROCm's settings, and mean nothing to the CPU or to another vendor's device.
  const auto& torch = setup.software.torch;
  const bool is_nvidias = torch && torch->flavour == Flavour::cuda && setup.request.torch_device;
  return !setup.computes_on_cpu() && !is_nvidias;
}

}  // namespace

std::vector<CaseId> cases_to_run(const Setup& setup, const Plan& plan, const Selection& selection) {
  const Devices devices = torch_devices(setup, plan, selection);
  std::vector<CaseId> cases;
  for (const Check* check : checks_to_run(selection, setup.request.level)) {
    if (!has_use(*check, setup) || runs_on_all_devices(check->suite)) continue;
    if (check->scope == Scope::machine) {
      cases.push_back({check->id});
    } else if (check->scope == Scope::device) {
      for (const auto device : devices) cases.push_back({check->id, device});
    } else {
      for (const PlannedGpu& gpu : plan.gpus) {
        if (can_run_on(*check, gpu, plan, selection)) cases.push_back({check->id, gpu.index});
      }
    }
  }
  return cases;
}

std::vector<Run> run_plan(const Setup& setup, const Plan& plan, const Selection& selection, Runner& runner) {
  const Request& request = setup.request;
  const std::vector<CaseId> cases = cases_to_run(setup, plan, selection);
  if (cases.empty()) return {};
  RunLog log(runner, request);
  const Run& first = log.run(Purpose::level, conditions_under(plan.change), cases);
  if (faults_in(first, request.tolerances).empty() || !may_have_cure(setup)) return log.runs();

  CureSearch search{.environment = setup.environment, .budget = Seconds(60 + (3 * request.timeout))};
  search.has_hsa = setup.windows == nullptr;
  search.can_call_python = setup.software.torch && setup.software.torch->libtorch_executor.empty();
  if (plan.change.empty()) {
    // The verdict is about the user's own environment. That was tested, so any other is a cure.
    search.other_environments = plan.alternatives;
  } else {
    for (const EnvironmentChange& alternative : plan.alternatives) {
      const Run& next = log.run(Purpose::level, conditions_under(alternative), cases);
      if (mends(next, first, request.tolerances)) return log.runs();
    }
  }
  search_cure(search, first, log);
  return log.runs();
}

}  // namespace rocmcheck
