#include "catalog/targets.h"
#include "checks/advice.h"
#include "checks/areas.h"

namespace rocmcheck {
namespace {

// One GPU under one of the user's variables.
struct Pose {
  const Gpu* gpu = nullptr;
  std::string variable;
  GfxTarget target;
  OverrideRating rating;
};

std::vector<Pose> poses_of(const Context& context) {
  std::vector<Pose> poses;
  for (const auto& [index, variable] : context.as_given.overridden_by) {
    const Gpu& gpu = context.facts.gpu(index);
    const auto target = context.as_given.target_of(index);
    const bool is_used = contains(context.chosen, index) || contains(context.as_given.hip, index);
    if (is_used && target && gpu.target)
      poses.push_back({&gpu, variable, *target, rate_override(*gpu.target, *target)});
  }
  return poses;
}

bool works_remedied(const Context& context, const Gpu& gpu) {
  const auto target = context.remedied.target_of(gpu.index);
  return target && !context.is_hidden_by_remedy(gpu.index) &&
         can_run_as(context.facts, gpu, *target, context.remedied_environment);
}

bool any_works_remedied(const Context& context) {
  return std::ranges::any_of(context.chosen,
                             [&](int index) { return works_remedied(context, context.facts.gpu(index)); });
}

Strings holders_of(const Context& context, const Gpu& gpu, GfxTarget target, bool holding) {
  Strings names;
  for (const Component& component : context.software.components) {
    const Coverage coverage = coverage_of(component, loader_device(context.facts, gpu, target, context.environment));
    if (component.role == Role::required && (coverage.state != CoverageState::missing) == holding)
      names.push_back(coverage.part->path);
  }
  return names;
}

// Where no value would work, removing the user's is only half of the fix.
Outcome with_correction(const Context& context, Outcome found, const std::string& variable) {
  const EnvironmentChange& remedy = context.facts.remedy.change;
  found.evidence_lines(variable_evidence(context, variable));
  Fix fix = change_variables(context, remedy.empty() ? EnvironmentChange{.unset = {variable}} : remedy);
  const bool is_enough = context.chosen.empty() || any_works_remedied(context);
  if (!is_enough) {
    const auto& withheld = context.facts.remedy.withheld;
    if (withheld && !withheld->set.empty()) return found.fix(change_variables(context, *withheld));
    const Fix native = get_native_code(context);
    fix.summary += " " + native.summary;
    append(fix.commands, native.commands);
  }
  return found.fix(fix).blocks(!is_enough);
}

std::optional<Outcome> malformed(const Context& context) {
  for (const auto& [variable, value] : overrides_in(context.environment)) {
    const bool is_read = variable == kOverrideVariable ||
                         first_with(context.as_given.overridden_by, &std::map<int, std::string>::value_type::second,
                                    variable) != nullptr;
    const auto target = GfxTarget::from_override(value);
    if (!is_read || (target && (target != GfxTarget{} || context.as_given.overrides_parse))) continue;
    Outcome failed =
        fail("{} is {}, which makes every GPU vanish", variable, value.empty() ? "empty" : "malformed")
            .evidence("ROCm takes three decimal numbers joined by dots and nothing else, such as 10.3.0 for gfx1030");
    return with_correction(context, failed, variable);
  }
  return std::nullopt;
}

std::optional<Outcome> unusable(const Context& context, const Pose& pose) {
  const Gpu& gpu = *pose.gpu;
  if (pose.rating.rating == Rating::harmful) {
    // Nothing runs on a GPU that programs merely list.
    const bool is_idle = !contains(context.chosen, gpu.index) && context.facts.remedy.change.empty();
    if (is_idle) return std::nullopt;
    return with_correction(context,
                           fail("{} makes {} pose as {}, which is harmful", pose.variable, gpu, pose.target)
                               .evidence("This is {}", pose.rating),
                           pose.variable);
  }
  if (pose.target == gpu.target || !contains(context.chosen, gpu.index) ||
      can_run_as(context.facts, gpu, pose.target, {{"HSA_XNACK", "0"}}) ||
      can_run_as(context.facts, gpu, pose.target, context.environment)) {
    return std::nullopt;
  }
  if (find_target(pose.target) == nullptr || !runtime_knows(context.software.rocm_version(), pose.target)) {
    return with_correction(
        context, fail("{} names {}, which this ROCm does not know, so the GPU vanishes", pose.variable, pose.target),
        pose.variable);
  }
  // Where only some components lack the target and no other value helps, their own checks say it better.
  if (!holders_of(context, gpu, pose.target, true).empty() && !works_remedied(context, gpu)) return std::nullopt;
  Outcome failed = fail("{} points at {} code, which is not installed", pose.variable, pose.target);
  for (const auto& path : holders_of(context, gpu, pose.target, false)) failed.evidence("{} has none", path);
  return with_correction(context, failed, pose.variable);
}

std::optional<Outcome> questionable(const Context& context, const Pose& pose, bool is_needed_elsewhere) {
  const Gpu& gpu = *pose.gpu;
  const Strings evidence = variable_evidence(context, pose.variable);
  const auto best = soundest_target(context.facts, gpu);
  if (!contains(context.chosen, gpu.index)) {
    const std::string others = context.as_given.filter_for(
        filtered(context.chosen, [&](int index) { return contains(context.as_given.hip, index); }));
    if (pose.rating.is_sound() || others.empty()) return std::nullopt;
    return warn("{} also hits {}", pose.variable, gpu)
        .evidence("For that GPU it is {}", pose.rating)
        .evidence_lines(evidence)
        .fix(change_variables(context, {.set = {{kHipFilter, others}}}, "Hide that GPU, so that nothing runs on it."));
  }
  const bool has_code = first_with(context.software.components, &Component::role, Role::required) != nullptr;
  if (best && best->rating.rating == Rating::native && (has_code || pose.target == gpu.target) &&
      !(is_needed_elsewhere && pose.rating.is_sound())) {
    return warn("{} is needless: {}", pose.variable,
                pose.target == gpu.target ? text("the GPU is a {}", pose.target)
                                          : text("there is native code for {}", best->target))
        .evidence_lines(evidence)
        .fix(change_variables(context, {.unset = {pose.variable}},
                              "Remove it. Left in place, it would also apply to any GPU that you add."));
  }
  if (pose.rating.is_sound()) return std::nullopt;
  Outcome found = warn("{} makes {} pose as {}, which is {}", pose.variable, gpu.target.value_or(GfxTarget{}),
                       pose.target, name_of(pose.rating.rating))
                      .evidence("This is {}", pose.rating)
                      .evidence_lines(evidence);
  if (best && has_code)
    return found.fix(change_variables(context, {.set = {{pose.variable, best->target.override_value()}}}));
  Fix fix = install_pytorch(context);
  fix.summary += " Then remove the variable.";
  return found.fix(fix);
}

std::optional<Outcome> ignored(const Context& context) {
  for (const auto& [variable, value] : overrides_in(context.environment)) {
    const auto is_it = [&variable = variable](const auto& entry) { return entry.second == variable; };
    if (variable == kOverrideVariable || context.as_given.reachable.empty() ||
        std::ranges::any_of(context.as_given.overridden_by, is_it))
      continue;
    Outcome found = warn("{} has no effect", variable).evidence_lines(variable_evidence(context, variable));
    if (!has_per_node_override(context.facts))
      found.evidence("The per-node form needs ROCm 6.3 or later, on native Linux");
    if (has_per_node_override(context.facts))
      found.evidence("The number counts CPU nodes too: the first GPU is {}",
                     per_node_variable(context.as_given.node_numbers.begin()->second));
    return found.fix(change_variables(context, {.unset = {variable}}));
  }
  return std::nullopt;
}

std::string proof(const Context& context) {
  const auto is_here = [&](const Fault& fault) { return fault.gpu == context.subject; };
  if (std::ranges::any_of(context.faults, is_here)) return "With it the GPU starts, but other checks fail";
  const DeviceRun* run = context.run();
  if (run != nullptr && !run->workloads.empty())
    return text("With it, {} ran on the GPU and matched the CPU", count_of(run->workloads.size(), "workload"));
  const HipTests* tests = first_with(context.facts.measured.hip_tests, &HipTests::gpu, context.gpu().index);
  return tests != nullptr && tests->kernel && tests->kernel->passed() ? "With it, the probe kernel ran correctly"
                                                                      : "It was chosen from the files, and not tried";
}

Outcome needs_override(const Context& context, GfxTarget real, GfxTarget substitute) {
  const Gpu& gpu = context.gpu();
  const Strings lacking = holders_of(context, gpu, context.as_given.target_of(gpu.index).value_or(real), false);
  const bool is_torch = first_with(context.software.components, &Component::name, "torch") != nullptr;
  Outcome failed = fail("{} has no kernels for {}", is_torch ? "PyTorch" : "ROCm", real);
  if (substitute == context.as_given.target_of(gpu.index)) {
    return fail("The GPU starts with xnack on, and the {} code is built for xnack off", substitute)
        .evidence("{} {} no code for xnack on", join(lacking, " and "), lacking.size() == 1 ? "has" : "have");
  }
  if (lacking.empty()) failed = fail("This ROCm does not know {}", real);
  return failed
      .evidence("{} can run as {}, which {} {}", real, substitute,
                join(mapped(holders_of(context, gpu, substitute, true), file_name), " and "), "hold")
      .evidence("This is rated {}", rate_override(real, substitute));
}

}  // namespace

Outcome check_override_value(const Context& context) {
  const Environment overrides = overrides_in(context.environment);
  if (overrides.empty()) return pass("{} is not set", kOverrideVariable);
  if (const auto found = malformed(context)) return *found;
  const auto poses = poses_of(context);
  for (const Pose& pose : poses) {
    if (const auto found = unusable(context, pose)) return *found;
  }
  const bool is_needed = std::ranges::any_of(poses, [&](const Pose& pose) {
    const bool is_used = contains(context.chosen, pose.gpu->index) ||
                         (context.as_given.hip_index(pose.gpu->index) == 0U && pose.rating.is_sound());
    return is_used &&
           !can_run_as(context.facts, *pose.gpu, pose.gpu->target.value_or(pose.target), context.environment);
  });
  for (const Pose& pose : poses) {
    if (const auto found = questionable(context, pose, is_needed)) return *found;
  }
  if (const auto found = ignored(context)) return *found;
  if (poses.empty()) return skip("{} applies to no known GPU", join(as_assignments(overrides)));
  return pass("{} suits the GPU", join(as_assignments(overrides))).evidence("This is rated {}", poses.front().rating);
}

Outcome check_override_needed(const Context& context) {
  const Gpu& gpu = context.gpu();
  const auto given = context.as_given.target_of(gpu.index);
  if (!gpu.target || !given) return skip("The GPU's target is not known");
  if (first_with(context.software.components, &Component::role, Role::required) == nullptr)
    return skip("No GPU code is installed to judge by");
  if (contains(context.as_given.reachable, gpu.index) && is_filtered_out(context.facts, context.as_given, gpu.index))
    return left_to("visibility.filter").blocks(true);
  const Outcome own_value = check_override_value(context);
  if (own_value.finding.status == Status::fail) return left_to("override.value");
  if (can_run_as(context.facts, gpu, *given, context.environment)) {
    return given == gpu.target ? pass("{} needs no override", *given)
                               : pass("Your override lets {} run {} code", *gpu.target, *given);
  }
  const Remedy& remedy = context.facts.remedy;
  if (works_remedied(context, gpu)) {
    Outcome failed = needs_override(context, *gpu.target, context.remedied.target_of(gpu.index).value_or(*given))
                         .evidence("{}", proof(context));
    for (const Trial& trial : remedy.alternatives) failed.evidence("{}: {}", trial.change, trial.outcome);
    const EnvironmentChange own = {
        .set = {{kOverrideVariable, context.remedied.target_of(gpu.index).value_or(*given).override_value()}}};
    return failed.fix(change_variables(context, remedy.change.empty() ? own : remedy.change)).blocks(false);
  }
  const auto sound = soundest_target(context.facts, gpu);
  if (!sound) return skip("No sound override exists for {}", *gpu.target);
  Outcome failed = needs_override(context, *gpu.target, sound->target);
  if (remedy.withheld && !overrides_in(remedy.withheld->set).empty()) {
    return failed.evidence("It was not tried, because of --override off")
        .fix(change_variables(context, *remedy.withheld));
  }
  return failed.evidence("The override would hit the other GPUs too: only ROCm 6.3 and later can give it to one")
      .fix(change_variables(context, remedy.change, "Hide this GPU, or use a PyTorch for ROCm 6.3 or later."));
}

}  // namespace rocmcheck
