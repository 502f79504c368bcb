#include "model/measurements.h"

#include <cmath>

namespace rocmcheck {
namespace {

void add_wrong_operators(const std::string& check, const DeviceRun& run, const std::vector<OperatorResult>& results,
                         std::vector<Fault>& faults) {
  for (const OperatorResult& result : results) {
    const std::string name = result.operator_ == "aten::copy_" ? "copy" : replace_all(result.operator_, "aten::", "");
    if (result.grade == Grade::wrong)
      faults.push_back({check, run.gpu, name, result.label, result.mishap, is_composite(result)});
  }
}

void add_faults(const DeviceRun& run, std::vector<Fault>& faults) {
  if (run.first_use && run.first_use->is_fault())
    faults.push_back({"torch.device", run.gpu, "kernel", "", run.first_use});
  for (const GroupResult& group : run.groups) add_wrong_operators(group.check, run, group.operators, faults);
  for (const WorkloadResult& workload : run.workloads) {
    const std::string check = "workload." + workload.name;
    add_wrong_operators(check, run, workload.operators, faults);
    if (!workload.on_device) continue;
    const auto& mishap = workload.on_device->mishap;
    if (mishap ? mishap->is_fault() : !training_fault(workload.on_cpu, *workload.on_device).empty()) {
      faults.push_back({check, run.gpu, mishap ? replace_all(mishap->step, "aten::", "") : "",
                        training_label(workload.name), mishap});
    }
  }
}

std::string accuracy_fault(const Training& on_cpu, const Training& on_device) {
  constexpr double kNearChance = 0.15;
  constexpr double kClearlyLearned = 0.4;
  if (!on_device.recounted_accuracy) return {};
  const double counted = on_device.accuracy.value_or(NAN);
  if (!(std::abs(counted - *on_device.recounted_accuracy) <= on_device.tied_share + 1e-9)) {
    return text("the device counts {:.2f} % right, and its own logits give {:.2f} %", 100 * counted,
                100 * *on_device.recounted_accuracy);
  }
  if (counted > kNearChance || on_cpu.accuracy < kClearlyLearned) return {};
  return text("its accuracy is {:.2f} %, {} chance", 100 * counted, counted < 0.1 ? "below" : "near");
}

}  // namespace

bool Training::has_finite_loss() const {
  return std::ranges::all_of(loss, [](double value) { return std::isfinite(value); });
}

bool is_composite(const OperatorResult& result) {
  if (matches_any({"*attention", "*rms_norm", "*dropout", "*logsumexp", "*matmul"}, result.operator_)) return true;
  const Strings has_backward_kernel = {"*convolution", "*pool*", "*upsample*", "*_norm", "*softmax",
                                       "*_loss",       "*lu",    "*embedding", "*tanh",  "*sigmoid"};
  return result.phase == Phase::backward && !matches_any(has_backward_kernel, result.operator_);
}

std::string training_label(const std::string& model) { return model + ": the whole model"; }

std::string training_fault(const Training& on_cpu, const Training& on_device) {
  constexpr double kDivergence = 3;
  if (on_cpu.mishap || on_device.mishap || on_cpu.loss.empty() || on_device.loss.empty() || !on_cpu.has_finite_loss())
    return {};
  if (!on_device.has_finite_loss()) return "the loss is NaN or infinite";
  if (on_device.loss.back() > kDivergence * std::ranges::max(on_cpu.loss)) {
    return text("the loss diverges to {:.4g}, where the CPU's ends at {:.4g}", on_device.loss.back(),
                on_cpu.loss.back());
  }
  // Linear regression is convex, so healthy runs do not drift apart.
  if (on_cpu.prediction &&
      !(std::abs(on_device.prediction.value_or(NAN) - *on_cpu.prediction) <= 1e-3 * std::abs(*on_cpu.prediction))) {
    return text("it predicts {:.5g}, and the CPU {:.5g}", on_device.prediction.value_or(NAN), *on_cpu.prediction);
  }
  return accuracy_fault(on_cpu, on_device);
}

std::vector<Fault> faults_in(const Measurements& measured) {
  std::vector<Fault> faults;
  for (const HipTests& tests : measured.hip_tests) {
    const auto add = [&](const std::optional<HipTest>& test, const char* check, const char* name) {
      if (test && (test->mishap ? test->mishap->is_fault() : test->has_wrong_results()))
        faults.push_back({check, tests.gpu, name, "", test->mishap});
    };
    add(tests.copies, "runtime.copies", "copy");
    add(tests.kernel, "runtime.kernel", "kernel");
  }
  for (const DeviceRun& run : measured.runs) add_faults(run, faults);
  return faults;
}

const OperatorResult* first_mismatch(const std::vector<OperatorResult>& operators) {
  const auto worst = std::ranges::max_element(operators, {}, &OperatorResult::grade);
  return worst != operators.end() && worst->grade > Grade::right ? &*worst : nullptr;
}

}  // namespace rocmcheck
