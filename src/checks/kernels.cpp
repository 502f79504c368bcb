#include "catalog/releases.h"
#include "catalog/targets.h"
#include "checks/advice.h"
#include "checks/areas.h"

namespace rocmcheck {
namespace {

struct Wording {
  std::string name;
  std::string title;
  std::string cost;
};

Wording wording_of(const Component& component) {
  static const std::vector<Wording> known = {{"torch", "PyTorch", ""},
                                             {"rocblas", "rocBLAS", ", so every matrix product aborts"},
                                             {"hipblaslt", "hipBLASLt", ", so matrix products take the slower rocBLAS"},
                                             {"aotriton", "AOTriton", ", so attention takes a slower path"},
                                             {"miopen", "MIOpen", ", so the first convolutions are slower"},
                                             {"rccl", "RCCL", ", so work across GPUs fails"},
                                             {"rocsolver", "rocSOLVER", ", so torch.linalg fails"},
                                             {"rocsparse", "rocSPARSE", ", so sparse tensors fail"},
                                             {"rocrand", "rocRAND", ""},
                                             {"programs", "The application", ""}};
  const Wording* found = first_with(known, &Wording::name, component.name);
  return found != nullptr ? *found : Wording{component.name, component.name, ""};
}

Strings what_it_holds(const Inventory& part, const LoaderDevice& device) {
  const std::string targets = join(mapped(part.targets, &TargetTotal::target));
  Strings evidence = {text("{} holds {}", part.path, targets.empty() ? "no GPU code" : targets)};
  for (const TargetTotal& total : part.targets) {
    const bool is_near = total.target.processor == device.isa.processor || total.target.processor == device.generic;
    const int oldest = total.versions.empty() ? 0 : std::ranges::min(total.versions);
    if (!is_near) continue;
    evidence.push_back(
        oldest > newest_code_version(device.rocm)
            ? text("Its {} code is of format version {}, which this ROCm cannot load", total.target, oldest)
            : text("It has {} in {} of {}, and the GPU is {}", total.target, total.bundles,
                   count_of(part.bundles, "bundle"), device.isa));
  }
  append(evidence, part.notes);
  return evidence;
}

Fix fix_for(const Context& context, const Component& component, GfxTarget target) {
  if (component.role == Role::extension)
    return {text("Install a {0} that covers {1}, or build it with PYTORCH_ROCM_ARCH={1}.", component.name, target)};
  Fix fix = get_native_code(context);
  if (component.role == Role::speed) fix.summary.insert(0, "Results are not affected. For speed: ");
  const EnvironmentChange& remedy = context.facts.remedy.change;
  if (context.is_hidden_by_remedy(context.gpu().index))
    fix.summary += text(" Until then, hide this GPU from the others with {}.", remedy);
  return fix;
}

Status status_when_missing(const Component& component) {
  // torchvision has only a few GPU operators, which most of its users never call.
  const bool is_minor =
      component.role == Role::speed || component.role == Role::feature || component.name == "torchvision";
  return is_minor ? Status::warn : Status::fail;
}

Outcome judge(const Context& context, const Component& component, GfxTarget target) {
  const LoaderDevice device = loader_device(context.facts, context.gpu(), target, context.remedied_environment);
  const Coverage coverage = coverage_of(component, device);
  const Wording wording = wording_of(component);
  const Inventory& part = *coverage.part;
  if (coverage.is_unreadable()) {
    return outcome(component.role == Role::required ? Status::error : Status::warn, "The GPU code of {} cannot be read",
                   wording.title)
        .evidence("{}", part.error.value_or(""))
        .fix({"The file may be damaged, as after a full disk. Reinstall its package."})
        .blocks(false);
  }
  if (coverage.state < CoverageState::partial) {
    return pass("{} has {} {} for {}", wording.title, name_of(coverage.state),
                component.name == "miopen" ? "data" : "code", target)
        .evidence("{}", part.path);
  }
  if (coverage.state == CoverageState::partial) {
    return warn("{} has code for {} in only {} of {}, so some operators will fail", wording.title, target,
                coverage.covered, count_of(part.bundles, "bundle"))
        .evidence_lines(what_it_holds(part, device))
        .fix(fix_for(context, component, target));
  }
  if (component.role == Role::speed && is_never_built_for(component.name, target))
    return pass("{} has nothing for {} in any build{}", wording.title, target, wording.cost);
  return outcome(status_when_missing(component), "{} has no {} for {}{}", wording.title,
                 component.name == "miopen" ? "tuning data" : "kernels", target, wording.cost)
      .evidence_lines(what_it_holds(part, device))
      .fix(fix_for(context, component, target));
}

Outcome worst_among(const Context& context, const std::function<bool(const Component&)>& is_meant) {
  const int index = context.gpu().index;
  const auto target = context.judged_target(index);
  std::optional<Outcome> worst;
  for (const Component& component : context.software.components) {
    if (!is_meant(component)) continue;
    if (!target) return skip("The GPU's target is not known");
    Outcome next = judge(context, component, *target);
    if (worst && worst->finding.status < next.finding.status) std::swap(*worst, next);
    if (worst) worst->evidence("{}", next.finding.title);
    if (!worst) worst = std::move(next);
  }
  return worst ? worst->remedied(target != context.as_given.target_of(index)) : not_applicable();
}

}  // namespace

Outcome check_component(const Context& context, const std::string& name) {
  if (name == "rccl" && (context.chosen.size() < 2 || context.facts.image)) return not_applicable();
  return worst_among(context, [&](const Component& component) { return component.name == name; });
}

Outcome check_components(const Context& context, Role role) {
  return worst_among(context, [&](const Component& component) { return component.role == role; });
}

Outcome check_runtime_target(const Context& context) {
  const auto target = context.judged_target(context.gpu().index);
  const auto& rocm = context.software.stack.rocm;
  if (const auto& node = context.gpu().node; !target && node && !node->denied) {
    return warn("The driver does not say what this GPU is, so ROCm will probably pass over it")
        .evidence("KFD node {} has no gfx_target_version", node->number)
        .fix({"Install a newer kernel.", {}, {Need::root, Need::reboot}});
  }
  if (!target || !rocm || runtime_knows(rocm->version, *target)) return not_applicable();
  for (const char* name : {"torch", "rocblas", "programs"}) {
    if (check_component(context, name).finding.status == Status::fail)
      return left_to(text("kernels.{}", name)).blocks(true);
  }
  if (find_target(*target) == nullptr) {
    return warn("{} is not rated, and is probably newer than this ROCm", *target)
        .evidence("{}", *rocm)
        .fix(get_native_code(context));
  }
  return fail("This ROCm is too old to know {}, and passes over the GPU", *target)
      .evidence("{}", *rocm)
      .evidence("{} needs ROCm {} or later", *target, find_target(*target)->unknown_before.value_or(Version{}))
      .fix(get_native_code(context));
}

}  // namespace rocmcheck
