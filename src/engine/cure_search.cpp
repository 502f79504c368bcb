#include "engine/cure_search.h"

#include "catalog/operator_traits.h"
#include "catalog/workarounds.h"
#include "checks/review.h"
#include "model/gpu_variables.h"
#include "model/software.h"
#include "os/clock.h"
#include "predict/runtime_view.h"

namespace rocmcheck {
namespace {

// A fault that comes and goes must not be missed by the few cases of a trial.
constexpr int kRepeatsInTrial = 12;

// One fault of each kind is enough to judge a setting by, since a cure is then confirmed on the whole level.
std::vector<Fault> sample_of(std::vector<Fault> faults) {
  constexpr size_t kMost = 8;
  // Composite operators and whole models only repeat the fault of a plain operator, where there is one.
  const auto is_indirect = [](const Fault& fault) { return fault.culprit.empty() || fault.is_composite; };
  if (!std::ranges::all_of(faults, is_indirect)) std::erase_if(faults, is_indirect);
  std::vector<Fault> sample;
  for (const Fault& fault : faults) {
    const auto is_alike = [&](const Fault& other) {
      return other.culprit == fault.culprit && other.dtype == fault.dtype;
    };
    if (sample.size() < kMost && std::ranges::none_of(sample, is_alike)) sample.push_back(fault);
  }
  return sample;
}

// Those that fit these faults, and would change something in `environment`.
std::vector<EnvironmentChange> workarounds_for(const std::vector<Fault>& faults, const Environment& environment) {
  std::vector<EnvironmentChange> changes;
  for (const Workaround& workaround : workarounds()) {
    const auto fits = [&](const Fault& fault) { return matches_any(workaround.operators, fault.culprit); };
    const EnvironmentChange change = workaround.change().effective_in(environment);
    if (std::ranges::any_of(faults, fits) && !change.empty()) changes.push_back(change);
  }
  return changes;
}

// Filters are never widened, the overrides have a plan of their own, and every trial has its own caches.
std::vector<EnvironmentChange> removals_from(const Environment& environment, const std::vector<Fault>& faults) {
  const bool fails_to_start = first_with(faults, &Fault::culprit, "start") != nullptr;
  std::vector<EnvironmentChange> removals;
  for (const auto& [name, value] : environment) {
    const bool must_stay =
        matches_any({"*_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HSA_CU_MASK", "ROC_GLOBAL_CU_MASK"}, name) ||
        name.starts_with(kOverrideVariable) || contains(kCacheVariables, name);
    if ((is_gpu_setting(name) && !must_stay) || (name == "LD_LIBRARY_PATH" && fails_to_start))
      removals.push_back({.unset = {name}});
  }
  return removals;
}

class Searcher {
 public:
  Searcher(const CureSearch& search, const Run& failed, RunLog& log)
      : search_(search),
        failed_(failed),
        base_(failed.conditions.change),
        log_(log),
        sample_(sample_of(faults_in(failed, log.tolerances()))) {}

  void run() {
    // Each trial has empty caches, so the control has too: the two then differ in the variables alone.
    const TrialOutcome control = run_sample(Purpose::control, base_, Caches::empty);
    if (control == TrialOutcome::passed) {
      blame_caches();
    } else if (control != TrialOutcome::undecided) {
      if (!try_variables()) try_rocblas_by_call();
    }
  }

 private:
  Conditions conditions_of(const EnvironmentChange& change, Caches caches) const {
    return {.change = change, .caches = caches, .falls_back_on_math = true, .prefers_rocblas = prefers_rocblas_};
  }

  TrialOutcome run_sample(Purpose purpose, const EnvironmentChange& change, Caches caches) {
    Conditions conditions = conditions_of(change, caches);
    conditions.least_repeats = kRepeatsInTrial;
    if (clock_.elapsed() > search_.budget)
      return outcome_of(log_.leave_untried(purpose, conditions, TrialOutcome::untried_for_time), log_.tolerances());
    return outcome_of(log_.run(purpose, conditions, mapped(sample_, &Fault::id)), log_.tolerances());
  }

  const Run& confirm(const EnvironmentChange& change) {
    return log_.run(Purpose::confirmation, conditions_of(change, Caches::empty), failed_.asked);
  }

  // The cases pass with empty caches. That is the caches' doing only if they still fail with the user's own.
  void blame_caches() {
    if (failed_.conditions.caches != Caches::own) return;
    if (run_sample(Purpose::control, base_, Caches::own) == TrialOutcome::failed) confirm(base_);
  }

  // A confirmation can bring faults to light that the sample lacked, and that need a further variable.
  // Gives whether any cured the sample.
  bool try_variables() {
    constexpr int kMostRounds = 3;
    for (int round = 0; round < kMostRounds; ++round) {
      const auto change = change_that_cures_sample();
      if (!change) return round > 0;
      const size_t known = sample_.size();
      for (const Fault& fault : sample_of(faults_in(confirm(*change), log_.tolerances()))) {
        if (first_with(sample_, &Fault::id, fault.id) == nullptr) sample_.push_back(fault);
      }
      if (sample_.size() == known) break;
    }
    return true;
  }

  // From 2.7 to 2.11, PyTorch ignores the variable that turns hipBLASLt off where it prefers that library.
  void try_rocblas_by_call() {
    const auto is_product = [](const Fault& fault) {
      return fault.dtype && has_trait(OperatorName(fault.culprit), Trait::product);
    };
    if (!search_.can_call_python || std::ranges::none_of(sample_, is_product)) return;
    prefers_rocblas_ = true;
    // The call does not reach products with a bias, nor rocBLAS's own use of hipBLASLt.
    const EnvironmentChange rest{.set = {{"DISABLE_ADDMM_CUDA_LT", "1"}, {"ROCBLAS_USE_HIPBLASLT", "0"}}};
    for (const EnvironmentChange& change : {base_, base_.then(rest)}) {
      if (run_sample(Purpose::trial, change, Caches::empty) != TrialOutcome::passed) continue;
      confirm(change);
      return;
    }
  }

  // Each of the user's settings taken away, each workaround, each other environment, and all workarounds together.
  std::optional<EnvironmentChange> change_that_cures_sample() {
    for (const EnvironmentChange& removal : removals_from(search_.environment, sample_)) {
      if (!search_.has_hsa && is_only_for_hsa(removal.unset.front())) continue;
      if (!contains(base_.variables(), removal.unset.front()) && cures(base_.then(removal))) return base_.then(removal);
    }
    EnvironmentChange together;
    for (const EnvironmentChange& workaround : workarounds_for(sample_, base_.applied_to(search_.environment))) {
      if (!search_.has_hsa && std::ranges::all_of(workaround.variables(), is_only_for_hsa)) continue;
      if (cures(base_.then(workaround))) return base_.then(needed_part_of(workaround));
      together = together.then(workaround);
    }
    for (const EnvironmentChange& other : search_.other_environments) {
      if (cures(other)) return other;
    }
    if (cures(base_.then(together))) return base_.then(needed_part_of(together));
    return std::nullopt;
  }

  EnvironmentChange needed_part_of(EnvironmentChange workaround) {
    for (const auto& variable : workaround.variables()) {
      if (cures(base_.then(workaround.without(variable)))) workaround = workaround.without(variable);
    }
    return workaround;
  }

  // The sample only grows, so what has not helped once never will.
  bool cures(const EnvironmentChange& change) {
    if (change == base_ || contains(useless_, change)) return false;
    if (run_sample(Purpose::trial, change, Caches::empty) == TrialOutcome::passed) return true;
    useless_.push_back(change);
    return false;
  }

  const CureSearch& search_;
  const Run& failed_;
  const EnvironmentChange& base_;
  RunLog& log_;
  std::vector<Fault> sample_;
  std::vector<EnvironmentChange> useless_;
  bool prefers_rocblas_ = false;
  Stopwatch clock_;
};

}  // namespace

void search_cure(const CureSearch& search, const Run& failed, RunLog& log) { Searcher(search, failed, log).run(); }

}  // namespace rocmcheck
