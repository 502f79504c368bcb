#include "checks/overview.h"

#include <cmath>

#include "base/lists.h"
#include "catalog/error_bands.h"
#include "checks/cards.h"
#include "checks/faults.h"
#include "model/gpu.h"
#include "model/gpu_variables.h"
#include "model/record.h"

namespace rocmcheck {
namespace {

std::vector<std::pair<std::string, std::string>> known_versions(const Setup& setup) {
  std::vector<std::pair<std::string, std::string>> versions;
  const auto add = [&](const char* name, const std::string& version) {
    if (!version.empty()) versions.emplace_back(name, version);
  };
  add("System", setup.distribution.name);
  if (setup.system != nullptr) add("Kernel", setup.system->kernel);
  if (const Driver* driver = setup.driver)
    add("amdgpu", driver->loaded && driver->version.empty() ? "in-kernel" : driver->version);
  for (const Gpu& gpu : setup.gpus) {
    if (gpu.adapter && gpu.adapter->works() && versions.back().first != "Adrenalin")
      add("Adrenalin", gpu.adapter->adrenalin_version);
  }
  if (setup.rocm) add("ROCm", setup.rocm->str());
  if (const auto& torch = setup.software.torch)
    add(torch->libtorch_executor.empty() ? "PyTorch" : "LibTorch", torch->version);
  if (const auto& ggml = setup.software.stack.ggml) versions.emplace_back(setup.origin.name, ggml->version);
  return versions;
}

OperatorEntry describe_operator(const Graded& graded, const OperatorResult& result, const Tolerances& tolerances) {
  const double bound = bound_of(result, tolerances);
  return {.check = graded.result->id.check,
          .status = status_of(graded.grade),
          .name = result.operator_,
          .phase = result.phase,
          .dtype = result.dtype,
          .error = result.error,
          .bound = bound,
          .wrong_above = wrong_above(bound),
          .mishap = result.mishap ? name_of(result.mishap->kind) : ""};
}

double seconds_of(const Throughput& speed) {
  return 2 * std::pow(static_cast<double>(speed.size), 3) / (speed.device_gflops * 1e9);
}

}  // namespace

Overview overview_of(const Record& record) {
  const Setup setup(record.request, record.inspection);
  const Tolerances& tolerances = record.request.tolerances;
  const Review review = review_runs(record.runs, tolerances);
  Overview overview{.versions = known_versions(setup),
                    .is_image = setup.platform == PlatformKind::image,
                    .is_of_program = record.request.watches_program,
                    .tested_all_applications = record.request.all_apps && record.request.level > Level::passive,
                    .tested_under = review.judged->conditions.change};
  if (setup.software.has_python_torch()) overview.python = setup.software.python.value().executable;
  overview.variables = setup.environment;
  std::erase_if(overview.variables, [](const auto& entry) { return !is_gpu_setting(entry.first); });
  overview.tolerances = tolerances;
  std::erase_if(overview.tolerances, [](const auto& entry) { return entry.second == 1; });
  overview.has_wrong_numbers = std::ranges::any_of(review.faults, &Fault::is_wrong_result);
  for (const Gpu& gpu : setup.gpus) {
    if (gpu.device)
      overview.readings.push_back(
          {gpu.index, gpu.device->health, working_link_width(*gpu.device), working_link_speed(*gpu.device)});
  }
  if (review.soak != nullptr) overview.soak_samples = mapped(review.soak->devices, &SoakedDevice::samples);
  for (const Graded& graded : graded_results(*review.judged, tolerances)) {
    const CaseResult& result = *graded.result;
    const auto* pass = result.as<OperatorResult>();
    if (pass != nullptr && status_of(graded.grade) != Status::skip)
      overview.operators.push_back(describe_operator(graded, *pass, tolerances));
    if (const auto* speed = result.as<Throughput>(); speed != nullptr && !speed->mishap)
      overview.slowest_product_seconds = std::max(overview.slowest_product_seconds.value_or(0), seconds_of(*speed));
  }
  return overview;
}

}  // namespace rocmcheck
