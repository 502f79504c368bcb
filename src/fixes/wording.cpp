#include "fixes/wording.h"

#include "base/lists.h"
#include "base/paths.h"
#include "fixes/dockerfile.h"
#include "fixes/installers.h"
#include "fixes/own_files.h"
#include "fixes/shell.h"
#include "fixes/windows_shells.h"
#include "model/gpu_variables.h"
#include "model/windows.h"

namespace rocmcheck {
namespace {

struct Wording {
  std::string sentence;
  Strings commands;
  std::vector<Need> needs;
};

std::string spell(const ShellCommand& command, Shell shell) {
  constexpr std::string_view kGap = "{}";
  std::string spelled;
  std::string_view rest = command.pattern;
  for (const auto& word : command.words) {
    const size_t gap = rest.find(kGap);
    if (gap == std::string_view::npos) break;
    spelled.append(rest.substr(0, gap)).append(shell_word(word, shell));
    rest.remove_prefix(gap + kGap.size());
  }
  return as_windows_command(spelled.append(rest), shell);
}

Wording wording_of(const Manual& manual, Shell shell) {
  return {manual.summary, mapped(manual.commands, [&](const auto& command) { return spell(command, shell); }),
          manual.needs};
}

std::string docker_options(const EnvironmentChange& change) {
  return join(spell_change({.set = change.set}, Shell::docker), " ");
}

Wording wording_for_image(const SetVariables& action) {
  const EnvironmentChange& change = action.change;
  // A script has the last word over ENV and over the container's options.
  if (!action.set_at.empty())
    return {text("Edit {}, so that the program runs with {}.", join(action.set_at, " and "), change)};
  Strings sentences;
  if (!change.unset.empty()) sentences.push_back(text("Take {} out of the image's ENV.", join(change.unset, " and ")));
  if (change.set.contains("HSA_OVERRIDE_GFX_VERSION")) {
    sentences.push_back(text("On that GPU, start the container with {}. An image for that GPU alone can have:",
                             docker_options(change)));
  }
  return {join(sentences, " "), env_lines(change.set)};
}

std::string how_far_it_holds(const SetVariables& action) {
  const auto is_given_by_exec = [](const std::string& name) { return name.starts_with("HSA_") || picks_gpus(name); };
  if (!action.is_measured && std::ranges::any_of(action.change.variables(), is_given_by_exec))
    return "That holds for this shell. Do not set it for the whole account: rocmcheck exec gives a command what it "
           "needs.";
  return "That holds for this shell. To make it last, set it where the program is started.";
}

std::string how_to_make_it_last(const SetVariables& action) {
  const bool only_removes = action.change.set.empty();
  if (contains(action.set_at, kMachineVariablesKey))
    return "To make it last, change it under \"Edit the system environment variables\".";
  if (contains(action.set_at, kAccountVariablesKey))
    return "To make it last, change it under \"Edit environment variables for your account\".";
  if (!action.set_at.empty())
    return text("{} {}.", action.shell ? "To make it last, edit" : "Edit", join(action.set_at, " and "));
  if (!action.container) return only_removes ? "" : how_far_it_holds(action);
  if (action.container == ContainerEngine::kubernetes) return "To make it last, change env in the pod's container.";
  if (only_removes) return "To make it last, take it out of the container's options or the image's ENV.";
  std::string options = docker_options(action.change);
  if (action.container == ContainerEngine::apptainer) options = replace_all(options, "-e ", "--env ");
  return "To make it last, start the container with " + options;
}

Wording wording_of(const SetVariables& action, Shell /*shell*/) {
  if (action.in_image) return wording_for_image(action);
  Wording wording{how_to_make_it_last(action)};
  if (!action.shell) return wording;
  wording.commands = spell_change({.unset = action.change.unset}, *action.shell);
  for (const auto& [name, value] : action.change.set) {
    wording.commands.push_back(is_of_windows(*action.shell)
                                   ? windows_set(name, value, *action.shell, Expansion::of_stand_ins)
                                   : spell_export(name, shell_word(value), *action.shell));
  }
  return wording;
}

std::string print_lines(const Strings& content) { return "printf '%s\\n' " + join(mapped(content, shell_quote), " "); }

Strings append_lines(const Strings& content, const std::string& path, Shell shell) {
  if (is_of_windows(shell)) return windows_append(content, path, shell);
  return {text("{} >> {}", print_lines(content), shell_word(path))};
}

Wording wording_of(const ServiceDropIn& action, Shell /*shell*/) {
  Strings settings = {"[Service]"};
  append(settings, service_settings(action.change, action.groups));
  const std::string file = drop_in_file(action.unit, action.is_user_unit, "$HOME");
  const std::string sudo = action.is_user_unit ? "" : "sudo ";
  const std::string systemctl = action.is_user_unit ? "systemctl --user" : "sudo systemctl";
  Wording wording{"A drop-in does so for that service alone.",
                  {text("{}mkdir -p {}", sudo, shell_word(parent_of(file))),
                   text("{} | {}tee -a {}", print_lines(settings), sudo, shell_word(file)),
                   systemctl + " daemon-reload", text("{} restart {}", systemctl, shell_word(action.unit))}};
  if (!action.groups.empty()) wording.sentence = text("Give the service the group {}.", join(action.groups, " and "));
  if (!action.is_user_unit) wording.needs = {Need::root};
  return wording;
}

Wording wording_of(const EditLine& action, Shell /*shell*/) {
  return {.commands = {text("sudo sed -i '{}s/^/# /' {}", action.number, shell_word(action.path))},
          .needs = {Need::root}};
}

Wording wording_of(const AddToGroup& action, Shell /*shell*/) {
  std::string user = "\"$USER\"";
  if (action.pid) user = text("\"$(ps -o user:64= -p {})\"", *action.pid);
  return {text("Join the group {}, then log out and in again.", join(action.groups, " and ")),
          {text("sudo usermod -aG {} {}", shell_quote(join(action.groups, ",")), user)},
          {Need::root, Need::login}};
}

Wording wording_of(const InstallPackages& action, Shell shell) {
  Wording wording;
  if (const Strings added = manifest_lines(action); !added.empty())
    wording.commands = append_lines(added, action.place, shell);
  for (const Strings& command : install_commands(action)) wording.commands.push_back(shell_command(command, shell));
  if (needs_root(action.installer)) wording.needs = {Need::root};
  return wording;
}

Wording wording_of(const RemovePackages& action, Shell shell) {
  return {.commands = {shell_command(removal_command(action), shell)}};
}

Wording wording_of(const PythonStartup& action, Shell shell) {
  return {"The .pth file does so for that environment alone, activated or not.",
          append_lines(startup_lines(action.change, action.overruled), action.path, shell)};
}

Wording wording_of(const RebuildLoaderCache& action, Shell /*shell*/) {
  if (action.folder.empty()) return {"Rebuild the loader's cache.", {"sudo ldconfig"}, {Need::root}};
  return {text("Put {} on the loader's path.", action.folder),
          {text("echo {} | sudo tee -a {}", shell_word(action.folder), kLoaderFile), "sudo ldconfig"},
          {Need::root}};
}

Wording wording_of(const Alternative& action, Shell /*shell*/) { return {action.summary}; }

// An earlier copy that was moved aside is kept too.
Wording wording_of(const MoveAside& action, Shell shell) {
  const auto move = [&](const std::string& path) {
    if (shell == Shell::cmd) return shell_command({"move", "/-y", path, path + ".old"}, shell);
    if (shell == Shell::powershell)
      return shell_command({"Move-Item", "-LiteralPath", path, "-Destination", path + ".old"}, shell);
    return "mv -T --backup=numbered " + shell_command({path, path + ".old"}, shell);
  };
  return {.commands = mapped(action.paths, move)};
}

}  // namespace

Fix word_fix(Advice actions, Shell shell) {
  Fix fix{.shell = shell};
  Strings sentences;
  for (const Action& action : actions) {
    const Shell syntax = shell == Shell::docker ? Shell::sh : shell;
    Wording wording = std::visit([&](const auto& held) { return wording_of(held, syntax); }, action);
    if (shell == Shell::docker) wording = {wording.sentence, mapped(wording.commands, as_dockerfile_line)};
    if (!wording.sentence.empty()) sentences.push_back(wording.sentence);
    append(fix.commands, wording.commands);
    for (const Need need : wording.needs) add_once(fix.needs, need);
  }
  std::ranges::sort(fix.needs);
  fix.summary = join(sentences, " ");
  fix.actions = std::move(actions);
  return fix;
}

}  // namespace rocmcheck
