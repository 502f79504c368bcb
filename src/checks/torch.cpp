#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/faults.h"
#include "checks/install_advice.h"
#include "checks/sightings.h"
#include "model/process.h"
#include "model/software.h"
#include "predict/gpu_choice.h"

namespace rocmcheck {
namespace {

Outcome no_pytorch(const Context& context) {
  const auto& python = context.software.python;
  Outcome found = warn("No PyTorch for ROCm was found, so none was tested");
  if (python) found.evidence("{} has no torch in {}", python->executable, join_first(python->site_folders, 8));
  if (const std::string& error = context.software.python_error; !error.empty()) {
    return found.evidence("{}", error).fix({"Mend that Python, or name another with --python."});
  }
  if (!python) found.evidence("No Python was found");
  return found.fix(install_pytorch(context)).fix({"If you have one, activate its environment or pass --python."});
}

// LibTorch can gain a back end from libraries that its files do not name, so what it lists has the last word.
Outcome judge_libtorch(const Context& context, const Torch& torch) {
  const auto& listing = context.run.torch;
  if (listing && !listing->gpus.empty()) return pass("LibTorch {} has a GPU back end", torch.version);
  const std::string evidence = text("LibTorch {} in {} has no libtorch_hip.so", torch.version, torch.library_folder);
  if (!context.request.libtorch) return no_pytorch(context).evidence("{}", evidence);
  return fail("This LibTorch is not a ROCm build")
      .evidence("{}", evidence)
      .fix({"Build rocmcheck with CMAKE_PREFIX_PATH set to a ROCm build of LibTorch, or test a Python with --python."})
      .blocks(false);
}

std::optional<TorchDevice> device_in_question(const Context& context) {
  if (!context.subject) return context.request.torch_device;
  const auto number = context.number_of(*context.subject);
  if (!number) return std::nullopt;
  return TorchDevice{"cuda", number};
}

Outcome unseen_by_torch(const Context& context, const Listing& listing, const TorchDevice& device) {
  if (context.software.torch && context.software.torch->flavour != Flavour::rocm)
    return left_to("torch.build"_check).blocks(true);
  Outcome failed =
      fail("PyTorch does not see this GPU")
          .evidence("torch.cuda lists {}, and this one should be {}", count_of(listing.gpus.size(), "GPU"), device);
  if (context.review->cure) return with_advice(context, failed);
  return failed.fix(install_pytorch(context));
}

}  // namespace

Outcome check_torch_build(const Context& context) {
  const auto& torch = context.software.torch;
  if (!torch && context.image != nullptr) return skip("The image has no PyTorch");
  if (!torch) return context.process.pid ? skip("The process does not use PyTorch") : no_pytorch(context);
  if (!torch->lost_files.empty()) {
    return fail("PyTorch {} is partly deleted", torch->version)
        .evidence("Its installer recorded {}, which is gone", torch->lost_files.front())
        .fix(reinstall_pytorch(context));
  }
  if (torch->flavour == Flavour::rocm)
    return pass("PyTorch {} is a ROCm build", torch->version).evidence("{}", torch->described_by);
  const auto& windows = context.software.windows;
  if (windows && windows->detour != Detour::none) return left_to("windows.detour"_check).blocks(true);
  if (!torch->libtorch_executor.empty()) return judge_libtorch(context, *torch);
  return fail("PyTorch {} is built for {}, not for ROCm", torch->version,
              torch->flavour == Flavour::cuda ? "NVIDIA's CUDA" : "the CPU only")
      .evidence_lines(Evidence{{text("{} has hip = None", torch->described_by)},
                               {.files = {torch->described_by}, .missing_libraries = {"libtorch_hip.so"}}})
      .fix(install_pytorch(context));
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
  if (!torch && (context.is_cpu_half() || !context.request.expects_amd_gpu())) return no_pytorch(context);
  if (!torch) return left_to("torch.build"_check).blocks(true);
  const auto& listing = context.run.torch;
  if (!listing) return not_run(context);
  if (!listing->mishap) {
    Outcome loaded = pass("{} {} loads", torch->libtorch_executor.empty() ? "PyTorch" : "LibTorch", listing->version)
                         .evidence("{}", listing->library);
    if (!context.run.torch_targets.empty())
      loaded.evidence("It says that it is built for {}", join(context.run.torch_targets));
    return loaded;
  }
  const Mishap& mishap = *listing->mishap;
  if (mishap.came_from_outside()) return inconclusive(context, mishap);
  Outcome failed = fail("PyTorch {} in {}", verb_for(mishap), mishap.step)
                       .evidence("{}", listing->library)
                       .evidence_lines(mishap_evidence(mishap));
  if (const auto explained = with_known_cause(context, failed, &mishap)) return *explained;
  failed.evidence_lines(logged_evidence(context, &mishap)).fix(advice_from_messages(context, &mishap));
  if (mishap.kind == MishapKind::hang) {
    failed.fix({"If the disk is only slow, allow more time.", {rerun_with_timeout(context, 5)}});
    return context.chosen.empty() ? failed
                                  : failed.fix({"Otherwise, try another build."}).fix(install_pytorch(context));
  }
  if (context.chosen.empty()) return failed.fix({"Reinstall PyTorch in this environment."});
  return failed.fix(install_pytorch(context));
}

std::optional<Outcome> without_pytorch(const Context& context) {
  if (context.software.torch) return std::nullopt;
  return left_to("torch.import"_check).blocks(true);
}

Outcome check_torch_device(const Context& context) {
  if (context.is_cpu_half()) return not_applicable();
  if (const auto stopped = without_pytorch(context)) return *stopped;
  const auto device = device_in_question(context);
  if (!device) return skip("{}", context.subject ? "HIP does not list this GPU" : "No GPU is listed").blocks(true);
  if (context.subject) {
    if (is_left_to_others(context, *context.subject)) return left_to("gpu.busy"_check).blocks(true);
    const auto& listing = context.run.torch;
    if (listing && !listing->mishap && device->number->value >= std::ssize(listing->gpus))
      return unseen_by_torch(context, *listing, *device);
  }
  const CheckId id = "torch.device"_check;
  if (proof_of(context, id) == Proof::passed) return pass("PyTorch runs an operator on {}", *device);
  const auto results = results_of(context, id);
  const Mishap* mishap = results.empty() ? nullptr : results.front().result->mishap();
  if (mishap == nullptr) return not_run(context, results);
  if (mishap->came_from_outside()) return inconclusive(context, *mishap);
  Outcome failed =
      fail("PyTorch's first operator on {} {}", *device, verb_for(*mishap)).evidence_lines(mishap_evidence(*mishap));
  // A GPU without room for four numbers is of no use to any program.
  if (mishap->kind == MishapKind::out_of_memory) return failed.fix({"Free the GPU's memory, and test again."});
  return with_advice(context, failed);
}

}  // namespace rocmcheck
