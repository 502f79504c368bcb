#include "checks/windows_advice.h"

#include "checks/advice.h"
#include "checks/install_advice.h"
#include "checks/program_advice.h"
#include "model/gpu.h"
#include "model/platform.h"
#include "model/run.h"

namespace rocmcheck {
namespace {

bool is_in_system_folder(const std::string& path) { return lower(parent_of(path)).ends_with("/system32"); }

// setx would cut a long PATH short.
Advice put_on_path(const Context& context, const std::string& folder) {
  const bool is_cmd = context.shell() == Shell::cmd;
  return {Manual{text("Put {} on PATH. That holds for this window; to make it last, add it under \"Edit environment "
                      "variables for your account\".",
                      with_backslashes(folder)),
                 {is_cmd ? ShellCommand("for %F in ({}) do set \"PATH=%~F;%PATH%\"", {folder})
                         : ShellCommand("$env:PATH = \"$(Convert-Path -LiteralPath {});$env:PATH\"", {folder})}}};
}

// HIP needs the comgr, and from 7.12 the kpack reader, of its own release.
Manual copy_beside_program(const Context& context, const std::string& hip) {
  const Ggml& ggml = context.software.stack.ggml.value();
  std::string folder = parent_of(context.software.windows.value().program);
  if (ggml.program.empty()) folder = ggml.search_path.empty() ? parent_of(ggml.hip) : ggml.search_path.front();
  Manual step{
      text("Copy that one into {}, with the amd_comgr and rocm_kpack that lie beside it.", with_backslashes(folder))};
  for (const auto& file : {file_name(hip), std::string("amd_comgr*.dll"), std::string("rocm_kpack*.dll")}) {
    step.commands.emplace_back(context.shell() == Shell::cmd ? "copy /y {} {}" : "Copy-Item -Path {} -Destination {}",
                               Strings{path_in(parent_of(hip), file), folder});
  }
  return step;
}

}  // namespace

std::string driver_versions(const Gpu& gpu) {
  Strings parts;
  if (gpu.adapter && !gpu.adapter->adrenalin_version.empty())
    parts.push_back("Adrenalin " + gpu.adapter->adrenalin_version);
  if (gpu.adapter && !gpu.adapter->driver_version.empty()) parts.push_back("driver " + gpu.adapter->driver_version);
  return join(parts);
}

Manual update_adrenalin() {
  return {"Install the newest AMD Software: Adrenalin Edition from amd.com/support, and restart.", {}, {Need::reboot}};
}

Manual repair_cpp_runtime() {
  return {
      "Install the newest Visual C++ Redistributable, or choose Repair if it is there. It is also at "
      "https://aka.ms/vc14/vc_redist.x64.exe.",
      {"winget install --force --exact --id Microsoft.VCRedist.2015+.x64"}};
}

Advice provide_dll(const Context& context, const Library& lost) {
  const Software& software = context.software;
  const auto& other = lost.lookalike;
  if (lower(lost.name).starts_with("libomp140")) {
    Advice advice = {Manual{"It comes only with Visual Studio's Build Tools. Later wheels bring their own."}};
    append(advice, install_pytorch(context));
    return advice;
  }
  if (software.has_rocm_torch()) return reinstall_pytorch(context);
  if (other && other->why == Unseen::off_path) return put_on_path(context, parent_of(other->path));
  // A program that is built for a later HIP than the driver's finds none of that name.
  if (library_family(lost.name) == "libamdhip64") return {update_adrenalin()};
  if (software.stack.ggml) return get_rocm_back_end(context);
  return {Manual{text("Install the release of AMD's HIP SDK that has {}, and put its bin folder on PATH.", lost.name)}};
}

Advice change_account_variables(const EnvironmentChange& change) {
  Manual step{
      "It takes its variables from your account, where other programs get them too. Afterwards, quit it and "
      "start it from the Start menu."};
  for (const auto& [name, value] : change.set) step.commands.emplace_back("setx {} {}", Strings{name, value});
  // setx cannot delete, and only it tells the desktop of a change.
  for (const auto& name : change.unset) {
    step.commands.emplace_back("reg delete {} /v {} /f", Strings{kAccountVariablesKey, name});
  }
  if (!change.unset.empty()) step.summary += " A variable that is deleted so lasts until you sign out.";
  return {step};
}

Advice new_windows_environment(const std::string& build, const Strings& pip_arguments) {
  const std::string folder = "$HOME/rocm-venv";
  return {Manual{text("With Python from python.org, make a virtual environment and install {}. Then run your programs "
                      "with its Scripts\\python.exe.",
                      build),
                 {ShellCommand("py -m venv {}", {folder}),
                  followed_by(ShellCommand("{} -m pip install", {folder + "/Scripts/python.exe"}), pip_arguments)}}};
}

std::optional<Outcome> with_other_hip(const Context& context, Outcome found) {
  const Clues* clues = first_with(context.run.clues, &Clues::check, context.check);
  if (clues == nullptr || clues->working_hip.empty()) return std::nullopt;
  const std::string& used = context.software.stack.hip;
  found.evidence("It fails with {}, which Windows loads, and passes with {}", used, clues->working_hip);
  if (!is_in_system_folder(clues->working_hip)) return found.fix(copy_beside_program(context, clues->working_hip));
  return found.fix(Advice{Manual{"Move its own copy aside, so that it gets the driver's."}, MoveAside{{used}}});
}

}  // namespace rocmcheck
