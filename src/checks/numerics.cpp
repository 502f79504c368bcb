#include <cmath>

#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/faults.h"

namespace rocmcheck {
namespace {

using Results = std::vector<OperatorResult>;

std::string complaint(const OperatorResult& result) {
  const std::string subject = text("{}{}", result.operator_, result.phase == Phase::backward ? " (backward)" : "");
  if (result.mishap && result.symptom == Symptom::none) return text("{} {}", subject, verb_for(*result.mishap));
  static const std::map<Symptom, std::string> kSayings = {
      {Symptom::not_finite, "gives NaN or infinity"},
      {Symptom::never_written, "leaves its result unwritten"},
      {Symptom::varies, "is wrong in some runs and right in others"},
      {Symptom::wrong_shape, "gives a result of the wrong shape"},
      {Symptom::bad_upload, "corrupts copies to the device"},
      {Symptom::bad_download, "corrupts copies from the device"},
      {Symptom::bad_copy, "corrupts copies"}};
  if (result.grade == Grade::suspect) return subject + " is less accurate than expected";
  return text("{} {}", subject,
              kSayings.contains(result.symptom) ? kSayings.at(result.symptom) : "gives wrong results");
}

Strings evidence_of(const OperatorResult& result, const Results& all) {
  Strings evidence = {result.label};
  if (result.mishap) append(evidence, mishap_evidence(*result.mishap));
  append(evidence, result.observations);
  if (result.tolerance > 0 && std::isfinite(result.error))
    evidence.push_back(
        text("The error is {:.3g} of the largest value; the bound is {:.3g}", result.error, result.tolerance));
  Strings others;
  const auto kind_of = [](const OperatorResult& one) {
    return text("{} ({}, {})", one.operator_, name_of(one.phase), one.dtype);
  };
  for (const OperatorResult& other : all) {
    if (other.grade == result.grade && kind_of(other) != kind_of(result)) add_once(others, kind_of(other));
  }
  constexpr size_t kListed = 6;
  const size_t unlisted = others.size() - std::min(others.size(), kListed);
  others.resize(others.size() - unlisted);
  if (!others.empty())
    evidence.push_back(text("Likewise: {}{}", join(others), unlisted > 0 ? text(" and {} more", unlisted) : ""));
  return evidence;
}

// `prefix` leads the title.
Outcome judge_mismatch(const Context& context, const OperatorResult& result, const Results& all,
                       const std::string& prefix) {
  if (result.grade == Grade::undecided) {
    if (result.mishap) return inconclusive(context, *result.mishap).blocks(false);
    return outcome(Status::error, "{}{} could not be judged", prefix, result.operator_)
        .evidence_lines(evidence_of(result, all))
        .fix({"PyTorch failed on the CPU. Check that the machine has memory to spare, or try another build."})
        .blocks(false);
  }
  Outcome found = outcome(result.grade == Grade::wrong ? Status::fail : Status::warn, "{}{}", prefix, complaint(result))
                      .evidence_lines(evidence_of(result, all));
  if (result.grade == Grade::suspect)
    return found.fix(
        {"This is above what rounding explains and below what is clearly wrong. Try other seeds, and compare another "
         "build.",
         {"rocmcheck --seed 1"}});
  if (!result.reproducer.empty()) found.finding.reproducer = result.reproducer;
  return with_advice(context, found);
}

std::string tally(const Results& results) {
  const auto skipped = static_cast<size_t>(std::ranges::count(results, Grade::skipped, &OperatorResult::grade));
  return text("{}{}", count_of(results.size() - skipped, "result"), skipped > 0 ? text(" ({} skipped)", skipped) : "");
}

Strings skip_reasons(const Results& results) {
  std::map<std::string, size_t> counts;
  for (const OperatorResult& result : results) {
    if (result.grade == Grade::skipped) ++counts[result.mishap ? result.mishap->detail : join(result.observations)];
  }
  return mapped(counts, [](const auto& entry) { return text("{} skipped: {}", entry.second, entry.first); });
}

// Attention and most backward passes are built from simpler operators, whose fault they only repeat.
const Fault* simpler_culprit(const Context& context, const std::vector<OperatorResult>& results) {
  const auto is_its_own = [](const OperatorResult& result) {
    return result.grade == Grade::wrong && !is_composite(result);
  };
  if (std::ranges::any_of(results, is_its_own)) return nullptr;
  return first_where(context.faults, [&](const Fault& fault) {
    return fault.gpu == context.subject && !fault.is_composite &&
           matches_any({"sum", "mean", "mul", "add", "div", "mm", "bmm", "_softmax"}, fault.operator_);
  });
}

std::string result_of(const Training& training) {
  if (training.recounted_accuracy) return text("{:.2f} %", 100 * training.accuracy.value_or(NAN));
  const double prediction = training.prediction.value_or(NAN);
  return std::isfinite(prediction) ? text("a prediction of {:.4f}", prediction) : "";
}

Outcome with_results(Outcome found, const WorkloadResult& workload, const std::string& device) {
  const std::string on_cpu = result_of(workload.on_cpu);
  const std::string on_device = workload.on_device ? result_of(*workload.on_device) : "";
  if (on_cpu.empty()) return found;
  const std::string line = text("On {} data: {} on the CPU{}", workload.data, on_cpu,
                                on_device.empty() ? "" : text(", {} on {}", on_device, device));
  found.finding.evidence.insert(found.finding.evidence.begin(), line);
  return found;
}

Outcome judge_training(const Context& context, const WorkloadResult& workload, const Training& on_device) {
  constexpr double kAccuracyGap = 0.15;
  const std::string& name = workload.name;
  if (const auto& mishap = on_device.mishap) {
    if (!mishap->is_fault()) return inconclusive(context, *mishap);
    return with_advice(
        context, fail("{} {} in {}", name, verb_for(*mishap), mishap->step).evidence_lines(mishap_evidence(*mishap)));
  }
  if (const std::string fault = training_fault(workload.on_cpu, on_device); !fault.empty()) {
    return with_advice(context, fail("{}: {}", name, fault).evidence("Each operator was right on its own"));
  }
  if (workload.on_cpu.accuracy.value_or(0) - on_device.accuracy.value_or(0) > kAccuracyGap) {
    return warn("{} reaches a lower accuracy than on the CPU", name)
        .fix({"Healthy runs drift apart too. See whether it holds for another seed.", {"rocmcheck --seed 1"}});
  }
  return pass("{} matches the CPU", name).evidence("{} of single operators match float64", tally(workload.operators));
}

Outcome judge_workload(const Context& context, const DeviceRun& run, const WorkloadResult& workload) {
  const std::string& name = workload.name;
  const OperatorResult* mismatch = first_mismatch(workload.operators);
  const std::string fault = workload.on_device ? training_fault(workload.on_cpu, *workload.on_device) : "";
  if (mismatch != nullptr && mismatch->grade == Grade::wrong) {
    Outcome failed = judge_mismatch(context, *mismatch, workload.operators, name + ": ");
    if (const Fault* culprit = simpler_culprit(context, workload.operators))
      failed.finding.title += text(", probably because aten::{} is wrong", culprit->operator_);
    if (!fault.empty()) failed.finding.evidence.insert(failed.finding.evidence.begin(), "In training, " + fault);
    return failed;
  }
  if (const auto& mishap = workload.on_cpu.mishap) {
    if (!mishap->is_fault()) return inconclusive(context, *mishap);
    return outcome(Status::error, "{} {} on the CPU, so there is nothing to compare with", name, verb_for(*mishap))
        .evidence_lines(mishap_evidence(*mishap))
        .fix({"Check that the machine has memory to spare, or try another build of PyTorch."});
  }
  Outcome found = not_run(context);
  if (workload.on_device) found = judge_training(context, workload, *workload.on_device);
  if (run.device == "cpu" && !workload.on_device) {
    found = workload.operators.empty()
                ? skip("{} is tested only on a GPU", name)
                : pass("{} ran on the CPU only; {} of its operators match float64", name, tally(workload.operators));
  }
  if (mismatch != nullptr && found.finding.status <= Status::pass)
    return judge_mismatch(context, *mismatch, workload.operators, name + ": ");
  return found;
}

}  // namespace

Outcome check_operators(const Context& context, const std::string& id) {
  if (id == "numerics.peer_copies" && context.chosen.size() < 2) return not_applicable();
  if (context.is_cpu_half()) return skip("There is no GPU to test");
  const DeviceRun* run = context.run();
  const GroupResult* group = run == nullptr ? nullptr : first_with(run->groups, &GroupResult::check, id);
  if (group == nullptr) return not_run(context);
  if (const OperatorResult* mismatch = first_mismatch(group->operators)) {
    const Fault* culprit = mismatch->grade == Grade::wrong ? simpler_culprit(context, group->operators) : nullptr;
    if (culprit != nullptr)
      return left_to(culprit->check)
          .evidence("{}, probably because aten::{} is wrong", complaint(*mismatch), culprit->operator_);
    Outcome found = judge_mismatch(context, *mismatch, group->operators, "");
    return found.blocks(mismatch->grade == Grade::wrong && mismatch->operator_ == "aten::copy_");
  }
  const bool is_last = group == &run->groups.back() && run->workloads.empty();
  if (!context.facts.complete && is_last) return skip("Not finished: interrupted");
  if (first_with(group->operators, &OperatorResult::grade, Grade::right) == nullptr)
    return skip("No case could run here").evidence_lines(skip_reasons(group->operators));
  Outcome passed = pass("{} within bounds on {}", tally(group->operators), run->device)
                       .evidence_lines(skip_reasons(group->operators));
  for (const OperatorResult& result : group->operators) {
    if (result.grade == Grade::right) passed.evidence_lines(result.observations);
  }
  return passed;
}

Outcome check_throughput(const Context& context) {
  // Timings on a shared machine vary by about this much.
  constexpr double kNoise = 0.75;
  if (context.is_cpu_half()) return skip("There is no GPU to test");
  const DeviceRun* run = context.run();
  if (run == nullptr || !run->throughput) return not_run(context);
  const Throughput& speed = *run->throughput;
  if (speed.mishap && !speed.mishap->is_fault()) return inconclusive(context, *speed.mishap);
  if (speed.mishap)
    return with_advice(
        context,
        fail("aten::mm {} on a large product", verb_for(*speed.mishap)).evidence_lines(mishap_evidence(*speed.mishap)));
  const std::string figures = text("A {0} x {0} float32 product: {1:.0f} GFLOP/s on {2}, {3:.0f} on the CPU",
                                   speed.size, speed.device_gflops, run->device, speed.cpu_gflops);
  if (speed.device_gflops >= kNoise * speed.cpu_gflops) return pass("{}", figures);
  return warn("The device is slower than the CPU on a large matrix product")
      .evidence("{}", figures)
      .fix({"A small integrated GPU can be. Otherwise look for low clocks, other programs on the GPU, and "
            "AMD_SERIALIZE_KERNEL or AMD_LOG_LEVEL left set."});
}

Outcome check_workload(const Context& context, const std::string& name) {
  const DeviceRun* run = context.run();
  const WorkloadResult* workload = run == nullptr ? nullptr : first_with(run->workloads, &WorkloadResult::name, name);
  if (workload == nullptr) return not_run(context);
  return with_results(judge_workload(context, *run, *workload), *workload, run->device);
}

}  // namespace rocmcheck
