#include "checks/faults.h"

#include "checks/advice.h"

namespace rocmcheck {
namespace {

bool is_cured(const Context& context) { return context.facts.remedy.cure && context.facts.remedy.cure->found; }

Fix last_resort(const Context& context) {
  const bool hung = std::ranges::any_of(
      context.faults, [](const Fault& fault) { return fault.mishap && fault.mishap->endangers_gpu(); });
  if (hung && !context.facts.request.retry_hangs) {
    return {
        "The GPU was left alone after the hang. Save your work, since another could freeze the desktop, and then let "
        "rocmcheck try the known workarounds.",
        {"rocmcheck --retry-hangs"}};
  }
  if (!context.subject)
    return {
        "Try another build of PyTorch. If that fails too, report it with the reproducer in the JSON or HTML report."};
  const Gpu& gpu = context.gpu();
  if (context.device().voltage_offset_mv.value_or(0) < 0)
    return {"Restore the GPU's stock voltage, as gpu.tuning describes, and test again."};
  Fix fix = install_pytorch(context);
  fix.summary.insert(0, context.remedied.target_of(gpu.index) != gpu.target
                            ? "The GPU runs another GPU's code; its own may be right. "
                            : "Another build may be right. ");
  fix.summary += " If it stays wrong, update the kernel and firmware, and report it with this report attached.";
  return fix;
}

}  // namespace

const Fault* fault_from_missing_atomics(const Context& context) {
  if (!context.subject || is_cured(context)) return nullptr;
  const auto& node = context.gpu().node;
  if (!node || !node->lacks_atomics()) return nullptr;
  return first_where(context.faults, [&](const Fault& fault) {
    if (fault.gpu != context.subject || fault.operator_ == "copy" || fault.check.starts_with("runtime.")) return false;
    return !fault.mishap || matches_any({"*present state*", "*illegalstate*", "*atomics*"},
                                        lower(fault.mishap->detail + join(fault.mishap->output)));
  });
}

Fix restore_atomics(const Context& context) {
  if (!context.gpu().integrated) {
    return {
        "Move the card to a slot that is wired to the CPU, on a CPU that has PCIe atomics. Where that is not possible, "
        "use PyTorch 2.2 or later, whose common kernels do not need them."};
  }
  const bool has_dkms = !context.facts.driver.version.empty();
  return {
      text("Integrated GPUs have atomics, but drivers before Linux 6.4 (and 6.1.33) deny it. Install a newer kernel{}. "
           "Or use PyTorch 2.2 or later, whose common kernels do not need them; for gfx900 code it must be built for "
           "ROCm 6.3 or older.",
           has_dkms ? ", and update or remove amdgpu-dkms, which replaces the kernel's driver" : ""),
      {},
      {Need::root, Need::reboot}};
}

std::string verb_for(const Mishap& mishap) {
  if (mishap.kind == MishapKind::hang) return "hangs";
  return mishap.kind == MishapKind::crash ? "crashes" : "fails";
}

Outcome with_advice(const Context& context, Outcome found) {
  const Remedy& remedy = context.facts.remedy;
  const Cure cure = remedy.cure.value_or(Cure{});
  if (cure.found) {
    const EnvironmentChange change = remedy.change.then(*cure.found);
    return found.fix(change_variables(
        context, change, trim(text("Run with {}: under it, the same checks passed. {}", change, cure.side_effect))));
  }
  std::map<std::string, Strings> by_outcome;
  for (const Trial& trial : cure.trials) by_outcome[trial.outcome].push_back(trial.change.str());
  for (const auto& [result, changes] : by_outcome) found.evidence("No cure; {}: {}", result, join(changes, "; "));
  return found.fix(fault_from_missing_atomics(context) != nullptr ? restore_atomics(context) : last_resort(context));
}

Outcome inconclusive(const Context& context, const Mishap& mishap) {
  if (mishap.kind == MishapKind::interrupted) return skip("Not run: interrupted");
  if (mishap.kind != MishapKind::slow_compile) {
    return skip("{}", mishap.kind == MishapKind::out_of_memory ? "Not enough memory" : "Not available here")
        .evidence_lines(mishap_evidence(mishap));
  }
  return outcome(Status::error, "{} did not finish its first run, which compiles kernels", mishap.step)
      .evidence_lines(mishap_evidence(mishap))
      .fix({"Give it more time.", {text("rocmcheck --timeout {:g}", 3 * context.facts.request.timeout)}});
}

Outcome not_run(const Context& context) {
  const DeviceRun* run = context.run();
  if (run == nullptr || run->stopped_by.empty()) return pending();
  return left_to(run->stopped_by);
}

}  // namespace rocmcheck
