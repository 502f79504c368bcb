// The audit of the GPU variables that the user has set. The overrides and the filters have checks of their own.
#include "catalog/variables.h"

#include "checks/advice.h"
#include "checks/areas.h"
#include "model/gpu.h"
#include "model/gpu_variables.h"
#include "model/software.h"
#include "predict/coverage.h"

namespace rocmcheck {
namespace {

bool applies(const VariableRule& rule, const Context& context, const std::string& value) {
  const auto& torch = context.software.torch;
  const auto torch_version = torch ? Version::parse(torch->version) : std::nullopt;
  if (rule.rocm && (!context.rocm || !rule.rocm->holds(*context.rocm))) return false;
  if (rule.torch && (!torch_version || !rule.torch->holds(*torch_version))) return false;
  return matches_any(rule.values, value) && !contains(rule.except, value);
}

std::optional<VariableRule> fault_of(const Context& context, const std::string& name, const std::string& value) {
  if (const VariableRule* rule = first_with(variable_rules(), &VariableRule::name, name)) {
    if (!applies(*rule, context, value)) return std::nullopt;
    return *rule;
  }
  const auto meant = misspelt_variable(name);
  if (!meant) return std::nullopt;
  return VariableRule{
      .name = name, .kind = VariableFault::mistaken, .meant = *meant, .why = "Nothing reads this name."};
}

// A variable that does nothing needs action only if something was meant by it, and is not already in force.
bool needs_action(const Context& context, const VariableRule& rule) {
  if (rule.kind == VariableFault::harmful) return true;
  return !rule.meant.empty() && !context.environment.contains(rule.meant);
}

// A slip can be all that has kept a wrong value from doing harm.
bool is_safe_to_set(const Context& context, const std::string& name, const std::string& value) {
  const RuntimeView view = predict_runtime(context, EnvironmentChange{{{name, value}}}.applied_to(context.environment));
  if (!view.overrides_parse || (view.hip.empty() && !context.as_given.hip.empty())) return false;
  return std::ranges::all_of(view.hip, [&](GpuIndex index) {
    const Gpu& gpu = context.gpu(index);
    const auto target = view.target_of(index);
    if (!target || !gpu.target || target == context.as_given.target_of(index)) return true;
    const bool is_needless = context.has_gpu_code() && runs_natively(context, gpu);
    return !is_needless && rate_override(*gpu.target, *target).is_sound();
  });
}

std::string title_of(const VariableRule& rule) {
  if (rule.kind == VariableFault::harmful) return text("{} is set, and does harm", rule.name);
  if (rule.kind == VariableFault::obsolete) return text("{} is obsolete; {} took its place", rule.name, rule.meant);
  return text("{} has no effect; the real name is {}", rule.name, rule.meant);
}

}  // namespace

Outcome check_variables(const Context& context) {
  std::vector<VariableRule> faults;
  Strings notes;
  size_t count = 0;
  for (const auto& [name, value] : context.environment) {
    if (!is_gpu_setting(name) || (context.windows != nullptr && is_only_for_hsa(name))) continue;
    ++count;
    const auto rule = fault_of(context, name, value);
    if (!rule) continue;
    if (needs_action(context, *rule)) {
      faults.push_back(*rule);
    } else {
      notes.push_back(text("{} has no effect. {}", name, rule->why));
    }
  }
  if (count == 0) return not_applicable();
  if (faults.empty()) return pass("No GPU variable is misspelt or known to harm").evidence_lines(notes);

  Outcome found = warn("{}", title_of(faults.front()));
  EnvironmentChange change;
  for (const VariableRule& rule : faults) {
    found.evidence("{}: {}", rule.name, rule.why).evidence_lines(variable_evidence(context, rule.name));
    change.unset.push_back(rule.name);
    if (rule.meant.empty()) continue;
    const std::string& value = context.environment.at(rule.name);
    if (is_safe_to_set(context, rule.meant, value)) {
      change.set[rule.meant] = value;
    } else {
      found.evidence("Do not set {} to that value: it does not suit this machine's GPUs", rule.meant);
    }
  }
  return found.evidence_lines(notes).fix(change_variables(context, change));
}

}  // namespace rocmcheck
