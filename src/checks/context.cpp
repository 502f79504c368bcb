#include "checks/context.h"

#include "checks/review.h"
#include "model/platform.h"
#include "model/record.h"
#include "predict/gpu_choice.h"
#include "predict/identify.h"

namespace rocmcheck {

Context::Context(const Record& record, Policy demands)
    : Setup(record.request, record.inspection),
      inspection(record.inspection),
      is_inspected(record.inspection.complete),
      is_complete(record.complete),
      policy(std::move(demands)),
      plan(make_plan(*this)),
      review(std::make_shared<Review>(review_runs(record.runs, request.tolerances))),
      run(*review->judged),
      change(record.runs.empty() ? plan.change : run.conditions.change),
      remedied_environment(change.applied_to(environment)),
      as_given(predict_runtime(*this, environment)),
      remedied(view_under(*this, change)),
      chosen(chosen_gpus(*this, as_given)) {}

const PciDevice& Context::device() const {
  static const PciDevice none;
  const auto& device = gpu().device;
  return device ? *device : none;
}

std::optional<GpuIndex> Context::gpu_in_question() const {
  if (subject || chosen.empty()) return subject;
  return chosen.front();
}

std::optional<GfxTarget> Context::real_target() const {
  const auto index = gpu_in_question();
  if (!index) return std::nullopt;
  return gpu(*index).target;
}

std::optional<DeviceNumber> Context::number_of(GpuIndex gpu) const {
  return device_number(*this, remedied, run.hip, gpu);
}

bool Context::is_hidden_by_remedy(GpuIndex gpu) const {
  return change.set.contains(kHipFilter) && !contains(remedied.hip, gpu);
}

std::optional<GfxTarget> Context::judged_target(GpuIndex gpu) const {
  if (is_hidden_by_remedy(gpu)) return Setup::gpu(gpu).target;
  return remedied.target_of(gpu);
}

bool Context::libraries_did_load() const {
  // No child loads the program itself.
  if (software.stack.ggml) return false;
  // Without a ROCm build of PyTorch, the libraries in question are the runtime's own.
  const bool has_rocm_torch = software.torch && software.torch->flavour == Flavour::rocm;
  const std::optional<Listing>& listing = has_rocm_torch ? run.torch : run.hip;
  return listing && !listing->mishap;
}

const LogLine* Context::logged(std::string_view pattern) const {
  if (system == nullptr || !system->log) return nullptr;
  return first_with(*system->log, &LogLine::pattern, pattern);
}

Shell Context::shell() const {
  if (image != nullptr) return Shell::docker;
  return windows != nullptr ? windows->shell : Shell::sh;
}

}  // namespace rocmcheck
