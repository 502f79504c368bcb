#include "checks/faults.h"

#include "catalog/workarounds.h"
#include "checks/advice.h"
#include "checks/driver_advice.h"
#include "checks/install_advice.h"
#include "checks/peers.h"
#include "checks/sightings.h"
#include "checks/windows_advice.h"
#include "model/driver.h"
#include "model/gpu.h"
#include "model/software.h"

namespace rocmcheck {
namespace {

Advice empty_the_caches(const Context& context) {
  const std::string why = "The caches of compiled kernels are at fault: with empty ones, the same checks passed.";
  Strings existing;
  for (const CacheFolder& cache : context.software.caches) {
    // A variable may name a folder that holds much else, such as /tmp.
    if (cache.exists && !context.environment.contains(cache.variable)) existing.push_back(cache.path);
  }
  const bool is_redirected = std::ranges::any_of(
      kCacheVariables, [&](const char* variable) { return context.environment.contains(variable); });
  if (!existing.empty() && !is_redirected)
    return {Manual{why + " Move them aside; they are built again."}, MoveAside{existing}};
  return relocate_caches(context, why + " Give them a new folder.");
}

Advice prefer_rocblas_by_call(const Context& context, const EnvironmentChange& change) {
  Advice advice = {
      Manual{"At the start of your program, call torch.backends.cuda.preferred_blas_library(\"cublas\"): with it, the "
             "same checks passed. This PyTorch has no variable that does as much."}};
  if (!change.empty()) append(advice, change_variables(context, change));
  return advice;
}

bool is_uncontrolled(const Context& context, const Cure& cure) {
  return std::ranges::any_of(cure.uncontrolled,
                             [&](const CaseId& id) { return id.check == context.check && id.gpu == context.subject; });
}

bool poses_as_another(const Context& context) {
  return context.remedied.target_of(context.gpu().index) != context.gpu().target;
}

// The probe kernel is compiled for the very GPU, and copies run no code of any build.
bool lies_below_rocm(const Context& context) {
  return context.subject && context.check.area() == "runtime" && context.check != "runtime.blas"_check &&
         !poses_as_another(context);
}

Advice last_resort(const Context& context) {
  const bool hung = endangered_gpu(context.run) ||
                    first_with(context.review->trials, &Trial::outcome, TrialOutcome::untried_after_hang) != nullptr;
  if (was_reset_by_windows(context.run)) {
    Advice advice = {
        Manual{"Nothing more was tried, since repeated resets crash Windows. Take back any overclock or undervolt."}};
    append(advice, try_another_driver(context));
    return advice;
  }
  if (hung && !context.request.retry_hangs) {
    Advice advice = {
        Manual{"The GPU was left alone after the hang. Save your work, since another could freeze the desktop, and "
               "then let rocmcheck try the known workarounds.",
               {rerun(context, {"--retry-hangs"})}}};
    if (lies_below_rocm(context)) append(advice, try_another_driver(context));
    return advice;
  }
  if (!context.subject) {
    return {Manual{
        "Try another build of PyTorch. If that fails too, report it with the reproducer in the JSON or HTML report."}};
  }
  if (context.device().voltage_offset_mv.value_or(0) < 0)
    return {Manual{"Restore the GPU's stock voltage, as gpu.tuning describes, and test again."}};
  if (lies_below_rocm(context)) return try_another_driver(context);
  Advice advice = {Alternative{poses_as_another(context) ? "The GPU runs another GPU's code; its own may be right."
                                                         : "Another build may be right."}};
  append(advice, install_pytorch(context));
  advice.emplace_back(Manual{text("If it stays wrong, update {}, and report it with this report attached.",
                                  context.windows != nullptr ? "Adrenalin" : "the kernel and firmware")});
  return advice;
}

Strings failed_search_evidence(const Context& context) {
  if (context.review->did_not_recur) return {"No cure was sought: the fault did not return when its cases ran again"};
  std::map<std::string, Strings> by_outcome;
  for (const Trial& trial : context.review->trials) {
    // What helped here has a confirmation, which tells how that went on.
    if (trial.purpose == Purpose::trial && trial.outcome == TrialOutcome::passed) continue;
    const EnvironmentChange tried = trial.change.beyond(context.change);
    add_once(by_outcome[describe_outcome(trial)],
             trial.prefers_rocblas ? "preferred_blas_library" : (tried.empty() ? "empty caches" : tried.str()));
  }
  return mapped(by_outcome,
                [](const auto& entry) { return text("No cure; {}: {}", entry.first, join(entry.second, "; ")); });
}

bool looks_like_refused_launch(const Mishap& mishap) {
  return matches_any({"*present state*", "*illegalstate*", "*atomics*"}, lower(mishap.detail + join(mishap.output)));
}

}  // namespace

std::vector<Graded> results_of(const Context& context, const CheckId& check) {
  return graded_results(context.run, {check, context.subject}, context.request.tolerances);
}

Proof proof_of(const Context& context, const CheckId& check) {
  return prove(context.run, {check, context.subject}, context.request.tolerances);
}

Status status_of(Grade grade) {
  switch (grade) {
    case Grade::inapplicable:
    case Grade::untested:
      return Status::skip;
    case Grade::right:
      return Status::pass;
    case Grade::suspect:
      return Status::warn;
    case Grade::undecided:
      return Status::error;
    case Grade::wrong:
      break;
  }
  return Status::fail;
}

Strings mishap_evidence(const Mishap& mishap) {
  Strings evidence = {text("In {}: {}", mishap.step, mishap.detail)};
  append(evidence, mishap.output);
  if (!mishap.python_stack.empty())
    evidence.push_back("Python stood at " + join(mishap.python_stack, ", called from "));
  return evidence;
}

std::string verb_for(const Mishap& mishap) {
  if (mishap.kind == MishapKind::hang) return "hangs";
  if (mishap.kind == MishapKind::crash) return "crashes";
  return "fails";
}

std::string describe_outcome(const Trial& trial) {
  switch (trial.outcome) {
    case TrialOutcome::untried_after_hang:
      return "untried: the GPU hung";
    case TrialOutcome::untried_for_time:
      return "untried: out of time";
    case TrialOutcome::hung:
      return "hung";
    case TrialOutcome::passed:
    case TrialOutcome::undecided:
      return trial.purpose == Purpose::confirmation ? "unconfirmed" : "proved nothing";
    case TrialOutcome::failed:
      break;
  }
  if (trial.purpose == Purpose::trial || !trial.failed_check) return "did not help";
  if (trial.purpose == Purpose::confirmation) return text("helped at first, but then failed {}", *trial.failed_check);
  return text("failed {}", *trial.failed_check);
}

Advice apply_cure(const Context& context, const Cure& cure) {
  if (cure.is_empty_caches) return empty_the_caches(context);
  const EnvironmentChange change = cure.change.effective_in(context.environment);
  if (cure.prefers_rocblas()) return prefer_rocblas_by_call(context, change);
  return change_variables(context, change,
                          trim(text("Run with {}: under it, the same checks passed. {}", change,
                                    side_effects_of(cure.change.beyond(context.change)))));
}

Outcome with_known_bug(const Context& context, Outcome found, const BugMatch& match) {
  return found.evidence("It fits a known bug: {} ({})", match.bug->title, match.evidence)
      .fix(bug_advice(context, *match.bug));
}

std::optional<Outcome> with_known_cause(const Context& context, Outcome found, const Mishap* mishap) {
  if (auto mended = with_other_hip(context, found)) return mended;
  const auto bugs = bugs_that_showed(context);
  if (!context.review->cure && bugs.empty()) return std::nullopt;
  found.evidence_lines(logged_evidence(context, mishap));
  if (context.review->cure) return with_advice(context, found);
  return with_known_bug(context, found, bugs.front());
}

Outcome with_advice(const Context& context, Outcome found) {
  if (const auto mended = with_other_hip(context, found)) return *mended;
  if (const auto& cure = context.review->cure) {
    if (!is_uncontrolled(context, *cure)) return found.fix(apply_cure(context, *cure));
    return found.evidence("It did not return in the control, so it comes and goes, or lies in the caches")
        .fix({"Apply the cure of the other failure, and test again."});
  }
  if (lies_below_rocm(context)) found.evidence_lines(driver_evidence(context));
  found.evidence_lines(failed_search_evidence(context));
  if (fault_from_missing_atomics(context) != nullptr) return found.fix(restore_atomics(context));
  const bool is_undervolted = context.subject && context.device().voltage_offset_mv.value_or(0) < 0;
  if (const auto blamed = with_suspect_card(context, found); blamed && !is_undervolted) return *blamed;
  if (const auto bugs = bugs_that_showed(context); !bugs.empty())
    found = with_known_bug(context, found, bugs.front()).fix(Advice{Alternative{"If it is not that:"}});
  return found.fix(last_resort(context));
}

Outcome inconclusive(const Context& context, const Mishap& mishap) {
  const Strings evidence = mishap_evidence(mishap);
  if (mishap.kind == MishapKind::interrupted) return skip("Not run: interrupted");
  if (mishap.kind == MishapKind::out_of_memory) {
    return warn("There was not enough memory to test this")
        .evidence_lines(evidence)
        .fix({"Nothing is known to be wrong, and nothing is proven. Close what else uses the memory, and test again."});
  }
  if (mishap.kind == MishapKind::killed) {
    return outcome(Status::error, "The test was killed from outside, as happens when the host runs out of memory")
        .evidence_lines(evidence)
        .fix({"Free some of the host's memory, or raise the limit of the job or container, and test again. The "
              "kernel's log tells whether it was that.",
              {"sudo dmesg | grep -i 'killed process'"}});
  }
  if (mishap.kind == MishapKind::not_started && context.windows != nullptr) {
    return outcome(Status::error, "rocmcheck could not start its own child, so nothing was tested")
        .evidence_lines(evidence)
        .fix({"See whether an antivirus program or a policy keeps rocmcheck.exe from starting itself."});
  }
  if (mishap.kind == MishapKind::not_started) {
    return outcome(Status::error, "rocmcheck could not start its own child, so nothing was tested")
        .evidence_lines(evidence)
        .fix({"Run rocmcheck as a program of its own, not through ld.so, with /proc mounted and an LD_PRELOAD that "
              "works."});
  }
  if (mishap.kind == MishapKind::slow_compile) {
    return outcome(Status::error, "{} did not finish its first run, which compiles kernels", mishap.step)
        .evidence_lines(evidence)
        .fix({"Give it more time.", {rerun_with_timeout(context, 3)}});
  }
  return skip("Not available here").evidence_lines(evidence);
}

Outcome not_run(const Context& context, const std::vector<Graded>& results) {
  for (const Graded& one : results) {
    const auto* unfinished = one.result->as<Unfinished>();
    if (unfinished != nullptr && unfinished->stopped_by) return left_to(*unfinished->stopped_by);
  }
  if (!context.is_complete) return skip("Not run: interrupted");
  return skip("Not measured");
}

const Fault* fault_from_missing_atomics(const Context& context) {
  if (!context.subject || context.review->cure) return nullptr;
  const auto& node = context.gpu().node;
  if (!node || !node->lacks_atomics()) return nullptr;
  return first_where(context.review->faults, [&](const Fault& fault) {
    // Neither copies nor the probe kernel need atomics.
    if (fault.id.gpu != context.subject || fault.culprit == "copy" || fault.id.check.area() == "runtime") return false;
    return !fault.mishap || looks_like_refused_launch(*fault.mishap);
  });
}

Manual restore_atomics(const Context& context) {
  if (!context.gpu().integrated) {
    return {
        "Move the card to a slot that is wired to the CPU, on a CPU that has PCIe atomics. Where that is not possible, "
        "use PyTorch 2.2 or later, whose common kernels do not need them."};
  }
  const bool has_dkms = context.driver != nullptr && !context.driver->version.empty();
  return {
      text("Integrated GPUs have atomics, but drivers before Linux 6.4 (and 6.1.33) deny it. Install a newer kernel{}. "
           "Or use PyTorch 2.2 or later, whose common kernels do not need them; for gfx900 code it must be built for "
           "ROCm 6.3 or older.",
           has_dkms ? ", and update or remove amdgpu-dkms, which replaces the kernel's driver" : ""),
      {},
      {Need::root, Need::reboot}};
}

}  // namespace rocmcheck
