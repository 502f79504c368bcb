// The checks of operators and of trained models.
#include <cmath>

#include "catalog/operator_traits.h"
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/faults.h"
#include "checks/peers.h"
#include "checks/program.h"

namespace rocmcheck {
namespace {

using Results = std::vector<Graded>;

const OperatorResult& operator_of(const Graded& graded) { return *graded.result->as<OperatorResult>(); }

Results operators_among(const Results& results) {
  return filtered(results, [](const Graded& one) { return one.result->as<OperatorResult>() != nullptr; });
}

std::string saying_for(Symptom symptom) {
  static const std::map<Symptom, std::string> kSayings = {
      {Symptom::not_finite, "gives NaN or infinity"},
      {Symptom::never_written, "leaves its result unwritten"},
      {Symptom::varies, "is wrong in some runs and right in others"},
      {Symptom::wrong_shape, "gives a result of the wrong shape"},
      {Symptom::bad_upload, "corrupts copies to the device"},
      {Symptom::bad_download, "corrupts copies from the device"},
      {Symptom::bad_copy, "corrupts copies"}};
  return kSayings.contains(symptom) ? kSayings.at(symptom) : "gives wrong results";
}

std::string complaint(const Graded& graded) {
  const OperatorResult& result = operator_of(graded);
  const std::string subject = text("{}{}", result.operator_, result.phase == Phase::backward ? " (backward)" : "");
  if (result.mishap && result.symptom == Symptom::none) return text("{} {}", subject, verb_for(*result.mishap));
  if (graded.grade == Grade::suspect) return subject + " is less accurate than expected";
  return text("{} {}", subject, saying_for(result.symptom));
}

std::string kind_of(const Graded& graded) {
  const OperatorResult& result = operator_of(graded);
  return text("{} ({}, {})", result.operator_, name_of(result.phase), name_of(result.dtype));
}

Strings evidence_of(const Context& context, const Graded& graded, const Results& operators) {
  constexpr size_t kListed = 6;
  const OperatorResult& result = operator_of(graded);
  Strings evidence = {graded.result->id.label};
  if (result.mishap) append(evidence, mishap_evidence(*result.mishap));
  if (result.cpu_mishap) evidence.push_back("The CPU gave no reference: " + result.cpu_mishap->detail);
  append(evidence, result.observations);
  const double bound = bound_of(result, context.request.tolerances);
  if (bound > 0 && std::isfinite(result.error))
    evidence.push_back(text("The error is {:.3g} of the largest value; the bound is {:.3g}", result.error, bound));
  Strings others;
  for (const Graded& other : operators) {
    if (other.grade == graded.grade && kind_of(other) != kind_of(graded)) add_once(others, kind_of(other));
  }
  if (!others.empty()) evidence.push_back("Likewise: " + join_first(others, kListed));
  return evidence;
}

Outcome failed_on_cpu(Outcome undecided) {
  return undecided.fix(
      {"PyTorch failed on the CPU. Check that the machine has memory to spare, or try another build."});
}

// `prefix` leads the title.
Outcome judge_mismatch(const Context& context, const Graded& mismatch, const Results& operators,
                       const std::string& prefix) {
  const OperatorResult& result = operator_of(mismatch);
  const Strings evidence = evidence_of(context, mismatch, operators);
  if (mismatch.grade == Grade::undecided) {
    const Mishap& mishap = result.cpu_mishap ? *result.cpu_mishap : *result.mishap;
    if (!mishap.is_fault()) return inconclusive(context, mishap).blocks(false);
    return failed_on_cpu(outcome(Status::error, "{}{} could not be judged", prefix, result.operator_))
        .evidence_lines(evidence)
        .blocks(false);
  }
  Outcome found = outcome(status_of(mismatch.grade), "{}{}", prefix, complaint(mismatch)).evidence_lines(evidence);
  if (mismatch.grade == Grade::suspect) {
    return found.fix(
        {"This is above what rounding explains and below what is clearly wrong. Try other seeds, and compare another "
         "build.",
         {rerun_with_next_seed(context)}});
  }
  if (!result.reproducer.empty()) found.finding.reproducer = result.reproducer;
  return with_advice(context, found);
}

std::string tally(const Results& operators) {
  const auto skipped = static_cast<size_t>(std::ranges::count(operators, Grade::inapplicable, &Graded::grade));
  const std::string ran = count_of(operators.size() - skipped, "result");
  return skipped == 0 ? ran : text("{} ({} skipped)", ran, skipped);
}

const Mishap& reason_for_skip(const Graded& skipped) {
  const OperatorResult& result = operator_of(skipped);
  return result.cpu_mishap ? *result.cpu_mishap : *result.mishap;
}

Strings skip_reasons(const Results& operators) {
  std::map<std::string, size_t> counts;
  for (const Graded& one : operators) {
    if (one.grade == Grade::inapplicable) ++counts[reason_for_skip(one).detail];
  }
  return mapped(counts, [](const auto& entry) { return text("{} skipped: {}", entry.second, entry.first); });
}

// For results of which none is wrong, and that prove nothing all the same.
Outcome unproven(const Context& context, const Results& results) {
  const Results operators = operators_among(results);
  if (const Graded* untested = first_with(operators, &Graded::grade, Grade::untested))
    return inconclusive(context, reason_for_skip(*untested)).evidence_first(untested->result->id.label);
  if (operators.empty() || first_with(results, &Graded::grade, Grade::untested) != nullptr)
    return not_run(context, results);
  return skip("No case could run here: {}", reason_for_skip(operators.front()).detail)
      .evidence_lines(skip_reasons(operators));
}

// Attention and most backward passes are built from simpler operators, whose fault they only repeat.
const Fault* simpler_culprit(const Context& context, const Results& operators) {
  for (const Graded& one : operators) {
    const OperatorResult& result = operator_of(one);
    if (one.grade == Grade::wrong && !is_composite(result.operator_, result.phase)) return nullptr;
  }
  return first_where(context.review->faults, [&](const Fault& fault) {
    return fault.id.gpu == context.subject && fault.dtype && !fault.is_composite &&
           has_trait(OperatorName(fault.culprit), Trait::building_block);
  });
}

std::string score_of(const Training& training) {
  if (training.recounted_accuracy) return text("{:.2f} %", 100 * training.accuracy.value_or(NAN));
  const double prediction = training.prediction.value_or(NAN);
  return std::isfinite(prediction) ? text("a prediction of {:.4f}", prediction) : "";
}

Outcome with_scores(const Context& context, Outcome found, const ModelResult& model) {
  if (score_of(model.on_cpu).empty()) return found;
  std::string line = text("On {} data: {} on the CPU", model.data, score_of(model.on_cpu));
  const std::string on_device = score_of(model.on_device.value_or(Training{}));
  if (!on_device.empty()) line += text(", {} on {}", on_device, context.run.device_of(context.subject));
  return found.evidence_first(line);
}

Outcome wrong_operator_in_model(const Context& context, const std::string& name, const ModelResult& model,
                                const Graded& mismatch, const Results& operators) {
  Outcome failed = judge_mismatch(context, mismatch, operators, name + ": ");
  if (const Fault* culprit = simpler_culprit(context, operators))
    failed.finding.title += text(", probably because aten::{} is wrong", culprit->culprit);
  const std::string fault = training_fault(model.on_cpu, model.on_device.value_or(Training{}));
  if (!fault.empty()) failed.evidence_first("In training, " + fault);
  return failed;
}

// For a model whose run as a whole is not right.
Outcome judge_training(const Context& context, const std::string& name, const ModelResult& model, Grade grade) {
  if (const auto& mishap = model.on_cpu.mishap) {
    if (!mishap->is_fault()) return inconclusive(context, *mishap);
    return failed_on_cpu(
        outcome(Status::error, "{} {} on the CPU, so there is nothing to compare with", name, verb_for(*mishap))
            .evidence_lines(mishap_evidence(*mishap)));
  }
  if (const auto& mishap = model.on_device->mishap) {
    if (!mishap->is_fault()) return inconclusive(context, *mishap);
    return with_advice(
        context, fail("{} {} in {}", name, verb_for(*mishap), mishap->step).evidence_lines(mishap_evidence(*mishap)));
  }
  if (grade == Grade::wrong) {
    return with_advice(context, fail("{}: {}", name, training_fault(model.on_cpu, *model.on_device))
                                    .evidence("No operator was wrong on its own"));
  }
  return warn("{} reaches a lower accuracy than on the CPU", name)
      .fix({"Healthy runs drift apart too. See whether it holds for another seed.", {rerun_with_next_seed(context)}});
}

Outcome judge_workload(const Context& context, const CheckId& id, const Results& results, const Graded& whole) {
  const std::string name = id.name();
  const ModelResult& model = *whole.result->as<ModelResult>();
  const Results operators = operators_among(results);
  if (proof_of(context, id) == Proof::passed) {
    if (!model.on_device)
      return pass("{} ran on the CPU only; {} of its operators match float64", name, tally(operators));
    return pass("{} matches the CPU", name).evidence("{} of single operators match float64", tally(operators));
  }
  const Graded* mismatch = first_mismatch(operators);
  if (mismatch != nullptr && mismatch->grade == Grade::wrong)
    return wrong_operator_in_model(context, name, model, *mismatch, operators);
  if (mismatch != nullptr && mismatch->grade > whole.grade)
    return judge_mismatch(context, *mismatch, operators, name + ": ");
  if (whole.grade > Grade::right) return judge_training(context, name, model, whole.grade);
  if (context.is_cpu_half() && results.size() == 1) return skip("{} is tested only on a GPU", name);
  return unproven(context, results);
}

}  // namespace

Outcome check_operators(const Context& context, const CheckId& id) {
  if (id == "numerics.peer_copies"_check && context.chosen.size() < 2) return not_applicable();
  if (context.is_cpu_half()) return skip("There is no GPU to test");
  const Results results = results_of(context, id);
  const Results operators = operators_among(results);
  if (proof_of(context, id) == Proof::passed) {
    Outcome passed = pass("{} within bounds on {}", tally(operators), context.run.device_of(context.subject));
    passed.evidence_lines(skip_reasons(operators));
    for (const Graded& one : operators) passed.evidence_lines(operator_of(one).observations);
    return passed;
  }
  const Graded* mismatch = first_mismatch(operators);
  if (mismatch == nullptr) return unproven(context, results);
  if (mismatch->grade != Grade::wrong) return judge_mismatch(context, *mismatch, operators, "");
  if (const Fault* culprit = simpler_culprit(context, operators)) {
    return left_to(culprit->id.check)
        .evidence("{}, probably because aten::{} is wrong", complaint(*mismatch), culprit->culprit);
  }
  // Wrong copies spoil every other comparison. A wrong operator blocks nothing.
  const bool is_copy = operator_of(*mismatch).operator_ == OperatorName::copy();
  return judge_mismatch(context, *mismatch, operators, "").blocks(is_copy);
}

Outcome check_throughput(const Context& context) {
  if (context.is_cpu_half()) return skip("There is no GPU to test");
  const Results results = results_of(context, "numerics.throughput"_check);
  const auto* speed = results.empty() ? nullptr : results.front().result->as<Throughput>();
  if (speed == nullptr) return not_run(context, results);
  if (const auto& mishap = speed->mishap) {
    if (!mishap->is_fault()) return inconclusive(context, *mishap);
    return with_advice(
        context, fail("aten::mm {} on a large product", verb_for(*mishap)).evidence_lines(mishap_evidence(*mishap)));
  }
  const std::string figures =
      text("A {0} x {0} float32 product: {1:.0f} GFLOP/s on {2}, {3:.0f} on the CPU", speed->size, speed->device_gflops,
           context.run.device_of(context.subject), speed->cpu_gflops);
  const auto speed_of = [&](GpuIndex gpu) -> std::optional<double> {
    const CaseResult* result = first_with(context.run.results, &CaseResult::id, CaseId{context.check, gpu});
    const auto* measured = result != nullptr ? result->as<Throughput>() : nullptr;
    if (measured == nullptr || measured->mishap) return std::nullopt;
    return measured->device_gflops;
  };
  if (const auto slow = slower_than_equals(context, "A large float32 product", speed_of)) return *slow;
  if (results.front().grade == Grade::right) return pass("{}", figures);
  return warn("The device is slower than the CPU on a large matrix product")
      .evidence("{}", figures)
      .fix({"A small integrated GPU can be. Otherwise look for low clocks, other programs on the GPU, and "
            "AMD_SERIALIZE_KERNEL or AMD_LOG_LEVEL left set."});
}

Outcome check_workload(const Context& context, const CheckId& id) {
  if (const auto stopped = without_pytorch(context)) return *stopped;
  const Results results = results_of(context, id);
  const Graded* whole =
      first_where(results, [](const Graded& one) { return one.result->as<ModelResult>() != nullptr; });
  if (whole == nullptr) return not_run(context, results);
  return with_scores(context, judge_workload(context, id, results, *whole), *whole->result->as<ModelResult>());
}

Outcome check_program_operators(const Context& context) {
  if (!context.run.watch) return not_applicable();
  const Results operators = results_of(context, "program.operators"_check);
  const Graded* mismatch = first_mismatch(operators);
  if (mismatch == nullptr) return pass("{} match float64", count_of(operators.size(), "distinct call"));
  Outcome found = judge_mismatch(context, *mismatch, operators, "");
  Strings& evidence = found.finding.evidence;
  if (const CallSite* site = first_with(context.run.watch->sites, &CallSite::label, mismatch->result->id.label))
    evidence.insert(evidence.begin() + 1, site_line(*site));
  if (mismatch->grade == Grade::suspect) {
    found.advice = {
        Manual{"This is above what rounding explains and below what is clearly wrong. Compare another build."}};
  } else if (context.review->did_not_recur) {
    found.fix({"With --save-tensors DIR, the search for a cure has the program's own values."});
  }
  return found;
}

}  // namespace rocmcheck
