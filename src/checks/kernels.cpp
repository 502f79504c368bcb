#include "checks/kernels.h"

#include "catalog/packages.h"
#include "catalog/releases.h"
#include "catalog/targets.h"
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/install_advice.h"
#include "checks/program_advice.h"
#include "model/gpu.h"
#include "model/software.h"
#include "predict/coverage.h"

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

Evidence what_it_holds(const Inventory& part, const LoaderDevice& device) {
  const std::string targets = join(mapped(part.targets, &TargetTotal::target));
  Strings evidence = {text("{} holds {}", part.path, targets.empty() ? "no GPU code" : targets)};
  for (const TargetTotal& total : part.targets) {
    const bool is_near = total.target.processor == device.isa.processor || total.target.processor == device.generic;
    const int oldest = total.versions.empty() ? 0 : std::ranges::min(total.versions);
    if (!is_near) continue;
    if (oldest > newest_code_version(device.rocm)) {
      evidence.push_back(
          text("Its {} code is of format version {}, which this ROCm cannot load", total.target, oldest));
    } else {
      evidence.push_back(text("It has {} in {} of {}, and the GPU is {}", total.target, total.bundles,
                              count_of(part.bundles, "bundle"), device.isa));
    }
  }
  const auto is_too_new = [&](const BundleKind& kind) {
    return !kind.codes.empty() && !unpacks(kind.codes.front(), device.rocm);
  };
  if (std::ranges::any_of(part.kinds, is_too_new))
    evidence.emplace_back("Its bundles are compressed in format version 3, which needs ROCm 6.4");
  if (!device.translates_spirv && has_text(targets, kSpirvProcessor))
    evidence.emplace_back("This ROCm's comgr is built without SPIR-V");
  append(evidence, part.notes);
  return {evidence, {.files = {part.path}}};
}

// As opposed to another framework's library in the same environment. An image is gated for all that it holds.
bool is_torch_extension(const Context& context, const Component& component) {
  const Package* package = context.software.package(component.name);
  return package == nullptr || !package->stands_alone || context.image != nullptr;
}

// The user's variable that leads the component to that folder of Tensile files, if one does.
std::optional<std::string> variable_behind(const Context& context, const Inventory& part) {
  for (const char* variable : {"ROCBLAS_TENSILE_LIBPATH", "HIPBLASLT_TENSILE_LIBPATH"}) {
    if (value_of(context.environment, variable) == part.path) return variable;
  }
  return std::nullopt;
}

bool is_reported_as_damaged(const Context& context, const Inventory& part) {
  return !context.libraries_did_load() &&
         std::ranges::any_of(context.software.stack.libraries,
                             [&](const Library& one) { return one.lookalike && one.lookalike->path == part.path; });
}

Advice advice_for(const Context& context, const Component& component, const Inventory& part, GfxTarget target) {
  if (const auto variable = variable_behind(context, part))
    return change_variables(context, {.unset = {*variable}},
                            text("Let {} use its own files.", wording_of(component).title));
  // No build comes without any.
  const bool names_a_target = std::ranges::any_of(part.notes, [](const auto& note) { return note.starts_with("gfx"); });
  if (part.targets.empty() && !names_a_target && part.format == CodeFormat::tensile &&
      (context.software.has_rocm_torch() || context.software.stack.ggml))
    return reinstall_pytorch(context);
  const bool has_device_package = context.software.package(text("amd-torch-device-{}", target)) != nullptr;
  if (component.name == "torch" && part.format == CodeFormat::kpack_reference && has_device_package)
    return reinstall_pytorch(context);
  if (component.role == Role::extension && !is_torch_extension(context, component))
    return {Manual{text("PyTorch does not need it. To use {}, install a build of it for {}.", component.name, target)}};
  if (component.role == Role::extension) return get_native_extension(context, component.name, target);
  Advice advice;
  if (component.role == Role::speed) advice.emplace_back(Manual{"Results are not affected. For speed:"});
  append(advice, get_native_code(context));
  if (context.is_hidden_by_remedy(context.gpu().index))
    advice.emplace_back(Manual{text("Until then, hide this GPU from the others with {}.", context.change)});
  return advice;
}

Status status_of(const Context& context, const Component& component, const Coverage& coverage, GfxTarget target) {
  if (coverage.is_unreadable()) return component.role == Role::required ? Status::error : Status::warn;
  if (coverage.state < CoverageState::partial) return Status::pass;
  if (component.role == Role::extension) {
    const PackageTraits& traits = traits_of_package(component.name);
    if (matches_any(traits.omits, target.str())) return Status::pass;
    if (matches_any(traits.can_lack, target.str()) || !is_torch_extension(context, component)) return Status::warn;
  }
  if (coverage.state == CoverageState::partial) return Status::warn;
  if (component.role == Role::speed) return is_never_built_for(component.name, target) ? Status::pass : Status::warn;
  if (component.role == Role::feature) return Status::warn;
  return Status::fail;
}

Outcome judge(const Context& context, const Component& component, GfxTarget target) {
  const LoaderDevice device = loader_device(context, context.gpu(), target, context.remedied_environment);
  const Coverage coverage = coverage_of(component, device);
  const Status status = status_of(context, component, coverage, target);
  Wording wording = wording_of(component);
  if (component.name == "programs") wording.title = name_of_program(context);
  const Inventory& part = *coverage.part;
  const bool holds_data = component.name == "miopen";
  if (is_reported_as_damaged(context, part)) return left_to("rocm.libraries"_check).blocks(true);
  if (coverage.is_unreadable()) {
    return outcome(status, "The GPU code of {} cannot be read", wording.title)
        .evidence("{}", part.error.value_or(""))
        .about_file(part.path)
        .fix({"The file may be damaged, as after a full disk. Reinstall its package."})
        .fix(component.name == "torch" && context.software.python ? reinstall_pytorch(context) : Advice{})
        .blocks(false);
  }
  if (coverage.state == CoverageState::relative)
    return pass("{} runs a relative's code on {}, as Debian's HIP does by itself", wording.title, target)
        .evidence("{}", part.path);
  if (coverage.state < CoverageState::partial) {
    return outcome(status, "{} has {} {} for {}", wording.title, name_of(coverage.state), holds_data ? "data" : "code",
                   target)
        .evidence("{}", part.path);
  }
  if (status == Status::pass && component.role == Role::extension)
    return pass("{} leaves out {} by design", wording.title, target);
  if (status == Status::pass) return pass("{} has nothing for {} in any build{}", wording.title, target, wording.cost);
  Outcome found = outcome(status, "{} has no {} for {}{}", wording.title, holds_data ? "tuning data" : "kernels",
                          target, wording.cost);
  if (coverage.state == CoverageState::partial) {
    found = outcome(status, "{} has code for {} in only {} of {}, so some operators will fail", wording.title, target,
                    coverage.covered, count_of(part.bundles, "bundle"));
  }
  if (const auto variable = variable_behind(context, part)) found.evidence_lines(variable_evidence(context, *variable));
  return found.evidence_lines(what_it_holds(part, device)).fix(advice_for(context, component, part, target));
}

// The worst of them is the finding, and the others are listed under it.
Outcome worst_among(const Context& context, const std::function<bool(const Component&)>& is_meant) {
  const GpuIndex index = context.gpu().index;
  const auto target = context.judged_target(index);
  std::vector<Outcome> outcomes;
  for (const Component& component : context.components) {
    if (!is_meant(component)) continue;
    if (!target) return skip("The GPU's target is not known");
    outcomes.push_back(judge(context, component, *target));
  }
  if (outcomes.empty()) return not_applicable();
  std::ranges::stable_sort(outcomes, std::greater(), [](const Outcome& one) { return one.finding.status; });
  Outcome& worst = outcomes.front();
  for (size_t i = 1; i < outcomes.size(); ++i) worst.evidence("{}", outcomes[i].finding.title);
  const bool changes_xnack = context.change.set.contains("HSA_XNACK");
  return worst.remedied(target != context.as_given.target_of(index) || changes_xnack);
}

// RCCL is for work across the GPUs of one machine.
bool is_unused(const Context& context, const std::string& component) {
  return component == "rccl" && (context.chosen.size() < 2 || context.image != nullptr);
}

}  // namespace

std::vector<CoverageEntry> coverage_table(const Context& context) {
  std::vector<CoverageEntry> table;
  std::vector<GfxTarget> done;
  for (const GpuIndex index : context.chosen) {
    const auto target = context.judged_target(index);
    if (!target || contains(done, *target)) continue;
    done.push_back(*target);
    const LoaderDevice device = loader_device(context, context.gpu(index), *target, context.remedied_environment);
    for (const Component& component : context.components) {
      const Coverage coverage = coverage_of(component, device);
      const Status status =
          is_unused(context, component.name) ? Status::skip : status_of(context, component, coverage, *target);
      table.push_back({component.name, coverage.part->path, target->str(), coverage.state, status});
    }
  }
  return table;
}

Outcome check_component(const Context& context, const std::string& name) {
  if (is_unused(context, name)) return not_applicable();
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
      return left_to(CheckId(text("kernels.{}", name))).blocks(true);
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
