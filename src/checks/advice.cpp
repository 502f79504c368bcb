#include "checks/advice.h"

#include "checks/installer_advice.h"
#include "checks/windows_advice.h"
#include "fixes/own_files.h"
#include "fixes/shell.h"
#include "model/gpu_variables.h"
#include "model/origin.h"
#include "model/process.h"
#include "model/software.h"
#include "model/system.h"

namespace rocmcheck {
namespace {

bool uses_grubby(const Context& context) { return is_like(context, "fedora") || is_like(context, "rhel"); }

const char* regenerate_grub_config(const Context& context) {
  if (is_like(context, "debian")) return "sudo update-grub";
  if (is_like(context, "suse")) return "sudo grub2-mkconfig -o /boot/grub2/grub.cfg";
  return "sudo grub-mkconfig -o /boot/grub/grub.cfg";
}

Advice edit_boot_loader(const Context& context, const std::string& summary, const ShellCommand& with_grubby,
                        const ShellCommand& with_kernelstub) {
  const BootSettings settings = context.system != nullptr ? context.system->boot_settings : BootSettings::elsewhere;
  Manual step{.summary = summary, .needs = {Need::root, Need::reboot}};
  if (context.container != nullptr) {
    step.summary += " Do this on the host.";
  } else if (uses_grubby(context)) {
    step.commands = {with_grubby};
  } else if (is_like(context, "nixos")) {
    step.summary += " They are in boot.kernelParams of your NixOS configuration.";
  } else if (settings == BootSettings::kernelstub) {
    step.commands = {with_kernelstub};
  } else if (settings == BootSettings::grub) {
    step.summary += " With GRUB they are in GRUB_CMDLINE_LINUX_DEFAULT or GRUB_CMDLINE_LINUX.";
    step.commands = {"sudoedit /etc/default/grub", regenerate_grub_config(context)};
  } else {
    step.summary += " They are in your boot loader's entry, or in /etc/kernel/cmdline.";
  }
  return {step};
}

Strings places_that_set(const Process& process, const EnvironmentChange& change) {
  const Strings changed = change.variables();
  Strings places;
  for (const auto& [name, lines] : process.assignments) {
    if (!contains(changed, name)) continue;
    for (const SourceLine& line : lines) add_once(places, line.place());
  }
  return places;
}

// The loader reads its own variables before Python starts. And a filter that is overruled for good would
// overrule a scheduler's too.
std::optional<PythonStartup> for_this_environment(const Context& context, const EnvironmentChange& change) {
  const std::string file = startup_file(context);
  const Strings names = change.variables();
  const auto has_shell_variable = [](const auto& entry) { return has_text(entry.second, "$"); };
  const auto widens = [&](const std::string& name) { return picks_gpus(name) && context.environment.contains(name); };
  if (std::ranges::any_of(names, widens)) return std::nullopt;
  if (file.empty() || std::ranges::any_of(names, steers_loader) || std::ranges::any_of(change.set, has_shell_variable))
    return std::nullopt;
  return PythonStartup{file, change,
                       filtered(names, [&](const auto& name) { return context.environment.contains(name); })};
}

Advice for_this_service(const Process& process, const EnvironmentChange& change) {
  const Strings outranking = filtered(places_that_set(process, {change.set}), [&](const std::string& place) {
    const bool is_inherited = process.is_user_unit && matches_any({"/etc/environment:*", "*/environment.d/*"}, place);
    return !has_text(place, "/systemd/") && !is_inherited;
  });
  if (outranking.empty()) return {ServiceDropIn{process.unit, process.is_user_unit, change}};
  return {Manual{"An EnvironmentFile, or the script that the service starts, outranks its unit."},
          SetVariables{.change = change, .set_at = outranking}, Manual{text("Then restart {}.", process.unit)}};
}

Advice actions_for(const Context& context, const EnvironmentChange& change) {
  const Process& process = context.process;
  if (!process.unit.empty() && context.container == nullptr) return for_this_service(process, change);
  const bool starts_from_desktop = context.origin.kind == AppKind::ollama || context.origin.kind == AppKind::lm_studio;
  if (context.windows != nullptr && starts_from_desktop) return change_account_variables(change);
  const auto startup = for_this_environment(context, change);
  // The shell's variables would reach the other environments too.
  if (startup && context.origin.is_one_of_several) return {*startup};
  SetVariables action{.change = change, .set_at = places_that_set(process, change)};
  if (context.container != nullptr) action.container = context.container->engine;
  // A launcher would set it again, whatever the shell has.
  const auto is_launchers = [](const std::string& place) { return matches_glob("*.bat:*", lower(place)); };
  if (process.root.empty() && std::ranges::none_of(action.set_at, is_launchers))
    action.shell = context.windows != nullptr ? context.shell() : login_shell(context.environment);
  return {action};
}

Advice after(Manual reason, const Advice& actions) {
  Advice advice = {std::move(reason)};
  append(advice, actions);
  return advice;
}

}  // namespace

bool is_like(const Context& context, std::string_view distribution) {
  return contains(context.distribution.ids, distribution);
}

std::string startup_file(const Context& context) {
  const Software& software = context.software;
  if (!software.torch || !software.torch->libtorch_executor.empty() || !accepts_packages(context)) return {};
  const std::string module_path = value_or_empty(context.environment, "PYTHONPATH");
  const Strings on_module_path = context.windows != nullptr ? windows_path_list(module_path) : tokens(module_path, ":");
  const auto* site = first_where(software.python->site_folders, [&](const std::string& folder) {
    // The user's own site folder serves other interpreters too.
    const bool is_users = matches_any({"*/.local/lib/*", "*/appdata/roaming/python/*"}, lower(folder));
    return folder.ends_with("-packages") && !contains(on_module_path, folder) && !is_users;
  });
  return site == nullptr ? "" : path_in(*site, kStartupFile);
}

Evidence variable_evidence(const Context& context, const std::string& name) {
  Strings lines = {text("{}={}", name, shell_quote(value_or_empty(context.environment, name)))};
  const auto& assignments = context.process.assignments;
  if (assignments.contains(name)) append(lines, mapped(assignments.at(name), &SourceLine::str));
  return {lines, {.variables = {name}}};
}

Strings unseen_evidence(const Context& context, const EnvironmentChange& change) {
  const Process& process = context.process;
  const std::string whom = process.unit.empty() ? "the running process" : process.unit;
  Strings evidence;
  for (const auto& [name, value] : process.unseen) {
    if (change.set.contains(name))
      evidence.push_back(text("{}={} is set in your shell, and {} never sees it", name, shell_quote(value), whom));
  }
  return evidence;
}

Advice change_variables(const Context& context, const EnvironmentChange& change, const std::string& why) {
  if (context.image != nullptr) {
    SetVariables action{.change = change, .in_image = true};
    for (const auto& [name, places] : context.process.assignments) {
      if (contains(change.variables(), name)) append(action.set_at, mapped(places, &SourceLine::place));
    }
    return {Manual{why}, action};
  }
  return after({why.empty() ? text("Run with {}.", change) : why}, actions_for(context, change));
}

Advice relocate_caches(const Context& context, const std::string& why) {
  // On Windows it must be plain ASCII, which a user's name need not be. MIOpen makes it by itself.
  const bool is_on_windows = context.windows != nullptr;
  const std::string start = is_on_windows ? "C:/ProgramData/miopen-" : "/tmp/miopen-";
  std::string folder = start + (is_on_windows ? "cache" : "$USER");
  const auto is_taken = [&](const CacheFolder& cache) { return cache.path.starts_with(start); };
  if (const CacheFolder* taken = first_where(context.software.caches, is_taken)) folder = taken->path + "-new";
  EnvironmentChange change;
  for (const char* variable : kCacheVariables) change.set[variable] = folder;
  if (is_on_windows) return after({why}, actions_for(context, change));
  return after({why, {ShellCommand("mkdir -p {}", {folder})}}, actions_for(context, change));
}

Advice add_kernel_parameter(const Context& context, const std::string& parameter) {
  return edit_boot_loader(context, text("Add {} to the kernel's parameters.", parameter),
                          ShellCommand("sudo grubby --update-kernel=ALL --args={}", {parameter}),
                          ShellCommand("sudo kernelstub --add-options {}", {parameter}));
}

Advice remove_kernel_parameter(const Context& context, const std::string& parameter) {
  return edit_boot_loader(context, text("Remove {} from the kernel's parameters.", parameter),
                          ShellCommand("sudo grubby --update-kernel=ALL --remove-args={}", {parameter}),
                          ShellCommand("sudo kernelstub --delete-options {}", {parameter}));
}

Manual rebuild_initramfs(const Context& context) {
  const char* command = "sudo dracut --force";
  if (is_like(context, "arch")) command = "sudo mkinitcpio -P";
  if (is_like(context, "debian")) command = "sudo update-initramfs -u";
  if (is_like(context, "nixos")) command = "sudo nixos-rebuild boot";
  return {.commands = {command}, .needs = {Need::root, Need::reboot}};
}

Advice install_package(const Context& context, const std::string& debian_name, const std::string& other_name) {
  const auto with = [](Installer installer, const std::string& name) {
    return Advice{InstallPackages{.installer = installer, .arguments = {name}}};
  };
  if (context.container != nullptr) return {};
  if (is_like(context, "ubuntu")) return with(Installer::apt, other_name);
  if (is_like(context, "debian")) return with(Installer::apt, debian_name);
  if (uses_grubby(context)) return with(Installer::dnf, other_name);
  if (is_like(context, "arch")) return with(Installer::pacman, other_name);
  return {};
}

ShellCommand followed_by(ShellCommand command, const Strings& words) {
  for (const auto& word : words) {
    command.pattern += " {}";
    command.words.push_back(word);
  }
  return command;
}

ShellCommand rerun(const Context& context, const Strings& options) {
  const Request& request = context.request;
  const Request usual;
  Strings words;
  const auto keep = [&](bool was_given, const Strings& option) {
    if (was_given && !contains(options, option.front())) append(words, option);
  };
  keep(request.level != usual.level, {"--level", name_of(request.level)});
  keep(!request.app.empty(), {"--app", request.app});
  keep(request.all_apps, {"--all-apps"});
  keep(context.process.pid && request.app.empty(), {"--pid", text("{}", context.process.pid.value_or(0))});
  keep(!request.python.empty(), {"--python", request.python});
  keep(request.libtorch, {"--libtorch"});
  keep(!request.gpus.empty(), {"--gpu", join(request.gpus, ",")});
  keep(request.torch_device.has_value(), {"--torch-device", request.torch_device.value_or(TorchDevice{}).str()});
  keep(request.cpu_only, {"--cpu-only"});
  keep(request.override_ != usual.override_, {"--override", name_of(request.override_)});
  keep(!request.data.empty(), {"--data", request.data});
  keep(request.epochs != usual.epochs, {"--epochs", text("{}", request.epochs)});
  keep(request.seed != usual.seed, {"--seed", text("{}", request.seed)});
  keep(request.timeout != usual.timeout, {"--timeout", text("{:g}", request.timeout)});
  append(words, options);
  return followed_by(ShellCommand("rocmcheck"), words);
}

ShellCommand rerun_with_timeout(const Context& context, double factor) {
  return rerun(context, {"--timeout", text("{:g}", factor * context.request.timeout)});
}

ShellCommand rerun_with_next_seed(const Context& context) {
  return rerun(context, {"--seed", text("{}", context.request.seed + 1)});
}

}  // namespace rocmcheck
