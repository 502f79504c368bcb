#include "checks/proof.h"

#include "base/lists.h"
#include "catalog/operator_traits.h"
#include "checks/grading.h"
#include "checks/group_review.h"
#include "model/windows.h"

namespace rocmcheck {
namespace {

Proof proof_in(const BareOutcome& bare) {
  if (bare.outcome == TrialOutcome::passed) return Proof::passed;
  if (bare.outcome == TrialOutcome::failed) return Proof::failed;
  return Proof::undecided;
}

Fault as_fault(const CaseResult& result) {
  Fault fault{.id = result.id};
  if (const Mishap* mishap = result.mishap()) fault.mishap = *mishap;
  if (const auto* pass = result.as<OperatorResult>()) {
    fault.culprit = pass->operator_ == OperatorName::copy() ? "copy" : pass->operator_.without_prefix();
    if (fault.culprit == "convolution_backward") fault.culprit = "convolution";
    fault.dtype = pass->dtype;
    // A watched call is the kernel itself.
    fault.is_composite = result.id.check.area() != "program" && is_composite(pass->operator_, pass->phase);
  } else if (result.as<Start>() != nullptr) {
    fault.culprit = "start";
  } else if (result.id.check == "runtime.copies"_check || result.id.check == "runtime.peer_copies"_check) {
    fault.culprit = "copy";
  } else if (result.id.check == "app.products"_check) {
    fault.culprit = "ggml";
  } else if (result.id.check == "runtime.blas"_check) {
    fault.culprit = "mm";
  } else if (result.as<HipTest>() != nullptr || result.as<FirstOperator>() != nullptr) {
    fault.culprit = "kernel";
  } else if (fault.mishap) {
    fault.culprit = OperatorName(fault.mishap->step).without_prefix();
  }
  return fault;
}

}  // namespace

Proof prove(const Run& run, const CaseId& required, const Tolerances& tolerances) {
  if (run.bare) return proof_in(*run.bare);
  std::vector<Grade> grades = mapped(graded_results(run, required, tolerances), &Graded::grade);
  // A whole check need not apply in every part. A case that is named must.
  if (required.label.empty()) std::erase(grades, Grade::inapplicable);
  if (contains(grades, Grade::wrong)) return Proof::failed;
  const bool are_all_right = std::ranges::all_of(grades, [](Grade grade) { return grade == Grade::right; });
  return are_all_right && !grades.empty() ? Proof::passed : Proof::undecided;
}

Proof prove(const Run& run, std::span<const CaseId> required, const Tolerances& tolerances) {
  const auto proofs = mapped(required, [&](const CaseId& one) { return prove(run, one, tolerances); });
  if (contains(proofs, Proof::failed)) return Proof::failed;
  if (contains(proofs, Proof::undecided) || proofs.empty()) return Proof::undecided;
  return Proof::passed;
}

std::vector<Fault> faults_in(const Run& run, const Tolerances& tolerances) {
  std::vector<Fault> faults;
  for (const auto& [result, grade] : graded_results(run, tolerances)) {
    if (grade == Grade::wrong) faults.push_back(as_fault(*result));
  }
  return faults;
}

bool mends(const Run& later, const Run& earlier, const Tolerances& tolerances) {
  const auto failed_cases = mapped(faults_in(earlier, tolerances), &Fault::id);
  if (!later.complete || prove(later, failed_cases, tolerances) != Proof::passed) return false;
  const auto is_new_trouble = [&](const Graded& one) {
    if (one.grade != Grade::undecided) return one.grade == Grade::wrong;
    const auto before = graded_results(earlier, one.result->id, tolerances);
    return first_with(before, &Graded::grade, Grade::undecided) == nullptr;
  };
  return std::ranges::none_of(graded_results(later, tolerances), is_new_trouble);
}

bool was_reset_by_windows(const Run& run) {
  return first_with(run.kernel_log, &LogLine::pattern, kDisplayReset) != nullptr;
}

bool bars_more_work(const Run& run, bool retries_hangs) {
  return was_reset_by_windows(run) || (!retries_hangs && endangered_gpu(run));
}

bool endangered_gpu(const Run& run) {
  if (run.collectives && std::ranges::any_of(run.collectives->trials, has_hung)) return true;
  return was_reset_by_windows(run) || std::ranges::any_of(run.results, [](const CaseResult& result) {
           return result.mishap() != nullptr && result.mishap()->endangers_gpu();
         });
}

}  // namespace rocmcheck
