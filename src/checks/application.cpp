// What is particular to an application: its variables, and the back ends, filters and log of a program on ggml.
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/program_advice.h"
#include "model/gpu.h"
#include "model/origin.h"
#include "model/process.h"
#include "model/software.h"
#include "predict/coverage.h"
#include "predict/ollama.h"

namespace rocmcheck {
namespace {

std::optional<Outcome> dropped_as_integrated(const Context& context, const Ggml& /*ggml*/) {
  const std::string variable = "OLLAMA_IGPU_ENABLE";
  const bool is_on_rocm = ggml_computes_with_rocm(context);
  const auto is_dropped = [&](GpuIndex gpu) {
    return is_dropped_as_integrated(context, gpu, is_on_rocm ? context.judged_target(gpu) : std::nullopt);
  };
  if (context.chosen.empty() || !std::ranges::all_of(context.chosen, is_dropped)) return std::nullopt;
  return fail("Ollama leaves out integrated GPUs unless it is told to use them")
      .evidence("{} is integrated, and {} is not on", context.gpu(context.chosen.front()), variable)
      .fix(change_variables(context, {.set = {{variable, "1"}}}))
      .blocks(false);
}

std::optional<Outcome> held_to_another_library(const Context& context, const Ggml& ggml) {
  const std::string only_folder = ollamas_only_folder(context.environment);
  if (context.origin.kind != AppKind::ollama || only_folder.empty()) return std::nullopt;
  const std::string folder = parent_of(ggml.chooses_vulkan ? ggml.vulkan : ggml.hip);
  // A back end in the main folder is loaded whatever the variable says.
  if (file_name(folder) == only_folder || file_name(folder) == "ollama") return std::nullopt;
  return fail("{} keeps Ollama from its back end for the GPU", kOllamaLibraryVariable)
      .evidence_lines(variable_evidence(context, kOllamaLibraryVariable))
      .evidence("That back end lies in {}", folder)
      .fix(change_variables(context, {.unset = {kOllamaLibraryVariable}}))
      .blocks(false);
}

Outcome judge_vulkan(const Context& context, const Ggml& ggml) {
  if (!ggml.lacks_vulkan_driver)
    return pass("It uses Vulkan, which rocmcheck does not test").evidence("{}", ggml.vulkan);
  return warn("It would use Vulkan, but no Vulkan driver for AMD was found")
      .evidence("{} is its back end, and /usr/share/vulkan/icd.d names no such driver", ggml.vulkan)
      .fix({"Without one it computes on the CPU."})
      .fix(install_vulkan_driver(context));
}

Outcome note_fall_back(const Context& context, const Ggml& ggml) {
  Outcome passed =
      pass("Its ROCm takes no GPU here, so it uses Vulkan, which rocmcheck does not test").evidence("{}", ggml.vulkan);
  for (const GpuIndex gpu : context.chosen) {
    const auto sound = soundest_target(context, context.gpu(gpu));
    if (sound && sound->target != context.as_given.target_of(gpu))
      passed.evidence("With {}={}, its ROCm would have code for {}", kOverrideVariable, sound->target.override_value(),
                      context.gpu(gpu));
  }
  return passed;
}

std::optional<Outcome> not_admitted(const Context& context, const Ggml& ggml) {
  if (ggml.admitted_targets.empty() || !ggml.uses_rocm() || context.chosen.empty()) return std::nullopt;
  for (const GpuIndex index : context.chosen) {
    const auto target = context.judged_target(index);
    // Where the code is missing too, its own check says so.
    if (!target || !has_code_for(context, context.gpu(index), *target, context.remedied_environment))
      return std::nullopt;
    if (contains(ggml.admitted_targets, target->str())) return std::nullopt;
  }
  return fail("This engine's list of targets leaves out the GPU, though it has code for it")
      .evidence("{} lists {}", ggml.manifest, join(ggml.admitted_targets))
      .fix({"Update the engine, or add the GPU's target to gpu.targets in that file."})
      .fix(use_vulkan(context));
}

}  // namespace

Outcome check_application_files(const Context& context) {
  const Origin& origin = context.origin;
  if (origin.name.empty() || !origin.is_one_of_several) return not_applicable();
  if (origin.error.empty()) return pass("Its files can be read");
  Outcome found = warn("It could not be judged").evidence("{}", origin.error);
  if (const auto& pid = context.process.pid)
    return found.fix(
        {"Look into it as root.", {ShellCommand("sudo rocmcheck --pid {}", {text("{}", *pid)})}, {Need::root}});
  return found.fix({"If it is still in use, make it anew, or run rocmcheck as its owner. Otherwise remove it."});
}

Outcome check_application_variables(const Context& context) {
  const Process& process = context.process;
  if (!process.pending.empty()) {
    return warn("{} runs with other variables than its unit now sets", process.unit)
        .evidence("The running process lacks {}", join(as_assignments(process.pending)))
        .fix(restart_service(context));
  }
  if (process.unseen.empty()) return not_applicable();
  // The shell's other variables may well be meant for PyTorch.
  EnvironmentChange meant{process.unseen};
  std::erase_if(meant.set, [&](const auto& entry) {
    return context.origin.kind != AppKind::ollama || !entry.first.starts_with("OLLAMA_");
  });
  if (meant.empty())
    return pass("It does not get the variables of your shell")
        .evidence_lines(unseen_evidence(context, {process.unseen}));
  return warn("{} is set in your shell, where Ollama's server never sees it", meant.set.begin()->first)
      .evidence_lines(unseen_evidence(context, meant))
      .fix(change_variables(context, meant));
}

Outcome check_back_end(const Context& context) {
  const auto& ggml = context.software.stack.ggml;
  if (!ggml) return not_applicable();
  if (ggml->chooses_vulkan) return judge_vulkan(context, *ggml);
  if (falls_back_on_vulkan(context)) return note_fall_back(context, *ggml);
  if (ggml->uses_rocm()) return pass("It has a ROCm back end").evidence("{}", ggml->hip);
  if (ggml->searched.empty()) {
    return warn("The libraries of {} were not found, so it was not judged", name_of_program(context))
        .evidence("No folder of libraries lies beside {}", context.origin.path)
        .fix({"It may be a wrapper, or a very old release. Name the real program with --app."});
  }
  return fail("{} has no ROCm back end, so it does not use the GPU", name_of_program(context))
      .evidence("There is no {} in {}", context.windows != nullptr ? "ggml-hip.dll" : "libggml-hip.so",
                join(ggml->searched))
      .fix(get_rocm_back_end(context))
      .fix(use_vulkan(context));
}

Outcome check_application_filters(const Context& context) {
  const auto& ggml = context.software.stack.ggml;
  if (!ggml || context.origin.kind == AppKind::llama_cpp) return not_applicable();
  for (const auto object : {held_to_another_library, dropped_as_integrated, not_admitted}) {
    if (const auto found = object(context, *ggml)) return *found;
  }
  Outcome passed = pass("Its own filters admit the GPU");
  if (!picks_own_gpus(context) || !ggml_computes_with_rocm(context)) return passed;
  for (const GpuIndex gpu : context.as_given.hip) {
    if (!contains(context.chosen, gpu) && !is_taken_for_rocm(context, context.as_given, gpu))
      passed.evidence("Its ROCm back end leaves out {}", context.gpu(gpu));
  }
  return passed;
}

Outcome check_application_log(const Context& context) {
  const auto& ggml = context.software.stack.ggml;
  if (!ggml || context.origin.kind != AppKind::ollama) return not_applicable();
  const Strings devices = filtered(ggml->output, [](const auto& line) { return has_text(line, "inference compute"); });
  if (devices.empty()) return skip("Its log cannot be read by this user, or does not tell");
  const auto is_cpu = [](const std::string& line) { return has_text(line, "library=cpu"); };
  if (!std::ranges::all_of(devices, is_cpu)) return pass("By its log, it found a GPU").evidence_lines(devices);
  if (!context.change.empty()) return skip("It fell back on the CPU, as it must without {}", context.change);
  return warn("By its log, Ollama fell back on the CPU when it last started")
      .evidence_lines(ggml->output)
      .fix({"If that was before the driver was ready, or before a fix, a restart mends it. Otherwise OLLAMA_DEBUG=1 "
            "makes it log why."})
      .fix(restart_service(context));
}

}  // namespace rocmcheck
