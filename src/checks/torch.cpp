#include "catalog/patterns.h"
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/faults.h"

namespace rocmcheck {
namespace {

Outcome no_pytorch(const Context& context) {
  const auto& python = context.software.python;
  Outcome found = warn("No PyTorch for ROCm was found, so none was tested").blocks(true);
  if (python) found.evidence("{} has no torch in {}", python->executable, join(python->site_folders));
  if (!python) found.evidence("No Python was found");
  Fix fix = install_pytorch(context);
  fix.summary += " If you have one, activate its environment or pass --python.";
  return found.fix(fix);
}

// LibTorch can gain a back end from libraries that its files do not name, so what it lists has the last word.
Outcome judge_libtorch(const Context& context, const Torch& torch) {
  const auto& listing = context.facts.measured.torch;
  if (listing && !listing->gpus.empty()) return pass("LibTorch {} has a GPU back end", torch.version);
  const std::string evidence = text("LibTorch {} in {} has no libtorch_hip.so", torch.version, torch.library_folder);
  if (!context.facts.request.libtorch) return no_pytorch(context).evidence("{}", evidence).blocks(false);
  return fail("This LibTorch is not a ROCm build")
      .evidence("{}", evidence)
      .fix({"Build rocmcheck with CMAKE_PREFIX_PATH set to a ROCm build of LibTorch, or test a Python with --python."})
      .blocks(false);
}

std::string local_label(const std::string& version) {
  const size_t plus = version.find('+');
  return plus == std::string::npos ? "" : version.substr(plus + 1);
}

std::optional<std::string> mismatch_of(const Package& package, const Torch& torch) {
  const auto required = Version::parse(package.required_torch);
  if (required && required != Version::parse(torch.version))
    return text("{} {} needs torch {}", package.name, package.version, package.required_torch);
  const std::string label = local_label(package.version);
  const bool is_foreign = label == "cpu" || label.starts_with("cu");
  return is_foreign ? std::optional(text("{} {} is not built for ROCm", package.name, package.version)) : std::nullopt;
}

std::string device_name(const Context& context) {
  if (!context.subject) return context.facts.request.torch_device;
  const auto number = device_number(context.facts, context.remedied, *context.subject);
  return number ? text("cuda:{}", *number) : "";
}

Outcome unseen_by_torch(const Context& context, const Listing& listing) {
  if (context.software.torch && context.software.torch->flavour != Flavour::rocm)
    return left_to("torch.build").blocks(true);
  return fail("PyTorch does not see this GPU")
      .evidence("torch.cuda lists {}, and this one should be {}", count_of(listing.gpus.size(), "GPU"),
                device_name(context))
      .fix(install_pytorch(context));
}

}  // namespace

Outcome check_torch_build(const Context& context) {
  const auto& torch = context.software.torch;
  if (!torch && context.facts.image) return skip("The image has no PyTorch");
  if (!torch) return context.facts.process.pid ? skip("The process does not use PyTorch") : no_pytorch(context);
  if (torch->flavour == Flavour::rocm)
    return pass("PyTorch {} is a ROCm build", torch->version).evidence("{}", torch->described_by);
  if (!torch->libtorch_executor.empty()) return judge_libtorch(context, *torch);
  return fail("PyTorch {} is built for {}, not for ROCm", torch->version,
              torch->flavour == Flavour::cuda ? "NVIDIA's CUDA" : "the CPU only")
      .evidence("{} has hip = None", torch->described_by)
      .fix(install_pytorch(context));
}

Outcome check_torch_companions(const Context& context) {
  const Software& software = context.software;
  if (!software.python || !software.torch) return not_applicable();
  Strings mismatches;
  Strings tritons;
  bool has_any = false;
  for (const Package& package : software.python->packages) {
    if (matches_any({"triton", "pytorch-triton*", "triton-rocm"}, package.name)) tritons.push_back(package.name);
    if (package.name != "torchvision" && package.name != "torchaudio") continue;
    has_any = true;
    if (const auto mismatch = mismatch_of(package, *software.torch)) mismatches.push_back(*mismatch);
  }
  if (!mismatches.empty()) {
    return fail("{} does not match PyTorch {}", tokens(mismatches.front()).front(), software.torch->version)
        .evidence_lines(mismatches)
        .fix(install_pytorch(context));
  }
  if (tritons.size() < 2)
    return has_any || !tritons.empty() ? pass("PyTorch's companion packages match it") : not_applicable();
  Fix fix = install_pytorch(context);
  fix.summary = "Remove them all, since they overwrite each other's files, and let PyTorch bring its own.";
  fix.commands.insert(fix.commands.begin(), pip(context, "uninstall " + join(mapped(tritons, shell_quote), " ")));
  return warn("Two packages own the triton folder, which can break torch.compile")
      .evidence("{} are both installed", join(tritons, " and "))
      .fix(fix);
}

Outcome check_torch_settings(const Context& context) {
  for (const char* variable : {"PYTORCH_ALLOC_CONF", "PYTORCH_HIP_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"}) {
    const Strings options = tokens(value_or_empty(context.environment, variable), ",");
    const Strings kept = filtered(
        options, [](const std::string& option) { return join(tokens(option), "") != "expandable_segments:True"; });
    if (kept.size() == options.size()) continue;
    const EnvironmentChange change =
        kept.empty() ? EnvironmentChange{.unset = {variable}} : EnvironmentChange{.set = {{variable, join(kept, ",")}}};
    return warn("expandable_segments is reported to cause NaN, zeroed tensors and hangs on ROCm")
        .evidence_lines(variable_evidence(context, variable))
        .fix(change_variables(context, change, "Drop it, though PyTorch's out-of-memory message suggests it."));
  }
  return context.software.torch ? pass("No risky allocator setting") : not_applicable();
}

Outcome check_torch_import(const Context& context) {
  const auto& torch = context.software.torch;
  if (!torch)
    return context.is_cpu_half() || !context.facts.request.expects_amd_gpu() ? no_pytorch(context)
                                                                             : left_to("torch.build").blocks(true);
  const auto& listing = context.facts.measured.torch;
  if (!listing) return pending();
  if (!listing->mishap) {
    Outcome loaded = pass("{} {} loads", torch->libtorch_executor.empty() ? "PyTorch" : "LibTorch", listing->version)
                         .evidence("{}", listing->library);
    return context.facts.measured.torch_targets.empty()
               ? loaded
               : loaded.evidence("It says that it is built for {}", join(context.facts.measured.torch_targets));
  }
  const Mishap& mishap = *listing->mishap;
  if (mishap.kind == MishapKind::interrupted) return inconclusive(context, mishap);
  Outcome failed = fail("PyTorch {} in {}", verb_for(mishap), mishap.step)
                       .evidence("{}", listing->library)
                       .evidence_lines(mishap_evidence(mishap));
  for (const ErrorPattern& pattern : match_error_text(mishap.detail + join(mishap.output)))
    failed.evidence("{}", pattern.meaning);
  if (mishap.kind == MishapKind::hang)
    return failed.fix({"If the disk is only slow, allow more time.",
                       {text("rocmcheck --timeout {:g}", 5 * context.facts.request.timeout)}});
  return failed.fix(context.chosen.empty() ? Fix{"Reinstall PyTorch in this environment."} : install_pytorch(context));
}

Outcome check_torch_device(const Context& context) {
  if (context.is_cpu_half()) return not_applicable();
  const std::string name = device_name(context);
  if (name.empty()) return skip("{}", context.subject ? "HIP does not list this GPU" : "No GPU is listed").blocks(true);
  const auto& listing = context.facts.measured.torch;
  if (context.subject && listing && !listing->mishap &&
      device_number(context.facts, context.remedied, *context.subject) >= listing->gpus.size()) {
    return unseen_by_torch(context, *listing);
  }
  const DeviceRun* run = context.run();
  if (run == nullptr) return pending();
  if (!run->first_use) return pass("PyTorch runs an operator on {}", name);
  if (run->first_use->kind == MishapKind::interrupted) return inconclusive(context, *run->first_use);
  Outcome failed = fail("PyTorch's first operator on {} {}", name, verb_for(*run->first_use))
                       .evidence_lines(mishap_evidence(*run->first_use));
  if (run->first_use->kind == MishapKind::out_of_memory) return failed.fix({"Free the GPU's memory, and test again."});
  return with_advice(context, failed);
}

}  // namespace rocmcheck
