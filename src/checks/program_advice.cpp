#include "checks/program_advice.h"

#include "catalog/applications.h"
#include "checks/advice.h"
#include "model/process.h"
#include "model/software.h"

namespace rocmcheck {

std::string name_of_program(const Context& context) {
  const ProgramLayout* layout = layout_of(context.origin.kind);
  return layout != nullptr ? layout->name : "The application";
}

Advice get_rocm_back_end(const Context& context) {
  const ProgramLayout* layout = layout_of(context.origin.kind);
  if (layout == nullptr) return {};
  if (context.windows != nullptr && !layout->rocm_build_for_windows.empty())
    return {Manual{layout->rocm_build_for_windows}};
  const auto target = context.real_target();
  return {Manual{replace_all(layout->rocm_build, "{gfx}", target ? target->str() : "TARGET")}};
}

Advice install_vulkan_driver(const Context& context) {
  Advice advice = {Manual{"Install Mesa's Vulkan driver."}};
  append(advice, install_package(context, "mesa-vulkan-drivers",
                                 is_like(context, "arch") ? "vulkan-radeon" : "mesa-vulkan-drivers"));
  return advice;
}

Advice use_vulkan(const Context& context) {
  const ProgramLayout* layout = layout_of(context.origin.kind);
  const auto& ggml = context.software.stack.ggml;
  if (layout == nullptr || !ggml) return {};
  if (layout->kind != AppKind::ollama || ggml->vulkan.empty()) return {Manual{layout->vulkan}};
  Advice advice = {Alternative{"Or use its Vulkan back end, which needs no ROCm."}};
  if (ggml->lacks_vulkan_driver) append(advice, install_vulkan_driver(context));
  append(advice, change_variables(context, {.set = {{"OLLAMA_VULKAN", "1"}, {"OLLAMA_LLM_LIBRARY", "vulkan"}}}));
  return advice;
}

Advice get_another_program_build(const Context& context) {
  Advice advice = {Manual{text("Try another release of {}.", name_of_program(context))}};
  if (context.origin.kind == AppKind::llama_cpp) advice = get_rocm_back_end(context);
  if (context.origin.kind == AppKind::llama_cpp && context.check == "runtime.peer_copies"_check)
    advice.emplace_back(Manual{"With -DGGML_CUDA_NO_PEER_COPY=ON, it makes no direct copies between GPUs."});
  append(advice, use_vulkan(context));
  return advice;
}

Advice restart_service(const Context& context) {
  const Process& process = context.process;
  if (process.unit.empty()) return {Manual{"Start it again."}};
  if (process.is_user_unit) {
    return {Manual{"Restart the service.",
                   {"systemctl --user daemon-reload", ShellCommand("systemctl --user restart {}", {process.unit})}}};
  }
  return {Manual{"Restart the service.",
                 {"sudo systemctl daemon-reload", ShellCommand("sudo systemctl restart {}", {process.unit})},
                 {Need::root}}};
}

}  // namespace rocmcheck
