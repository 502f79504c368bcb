#include "checks/advice.h"

#include "catalog/releases.h"
#include "model/shell.h"

namespace rocmcheck {
namespace {

bool uses_grubby(const Context& context) { return is_like(context, "fedora") || is_like(context, "rhel"); }

Fix edit_boot_loader(const Context& context, const std::string& summary, const std::string& grubby_option) {
  Fix fix{.summary = summary, .needs = {Need::root, Need::reboot}};
  if (context.facts.system.container) {
    fix.summary += " Do this on the host.";
  } else if (uses_grubby(context)) {
    fix.commands = {"sudo grubby --update-kernel=ALL " + grubby_option};
  } else {
    fix.summary += " With GRUB they are in GRUB_CMDLINE_LINUX_DEFAULT.";
    const char* regenerate = is_like(context, "suse") ? "sudo grub2-mkconfig -o /boot/grub2/grub.cfg"
                                                      : "sudo grub-mkconfig -o /boot/grub/grub.cfg";
    fix.commands = {"sudoedit /etc/default/grub", is_like(context, "debian") ? "sudo update-grub" : regenerate};
  }
  return fix;
}

Fix change_unit(const Process& process, const EnvironmentChange& change, const std::string& summary) {
  const std::string systemctl = process.is_user_unit ? "systemctl --user" : "sudo systemctl";
  const std::string unit = shell_quote(process.unit);
  return {text("{} Add under [Service]: {}", summary, join(spell_change(change, Shell::systemd), " and ")),
          {text("{} edit {}", systemctl, unit), text("{} restart {}", systemctl, unit)},
          process.is_user_unit ? std::vector<Need>{} : std::vector{Need::root}};
}

std::string where_to_keep(const Context& context, const EnvironmentChange& change) {
  Strings places;
  for (const auto& [name, lines] : context.facts.process.assignments) {
    if (!change.set.contains(name) && !contains(change.unset, name)) continue;
    for (const SourceLine& line : lines) add_once(places, text("{}:{}", line.path, line.number));
  }
  if (!places.empty()) return text("To make it last, edit {}.", join(places, " and "));
  const auto& container = context.facts.system.container;
  if (!container) return change.set.empty() ? "" : "To make it last, put it in your shell's profile.";
  if (container->engine == ContainerEngine::kubernetes) return "To make it last, change env in the pod's container.";
  if (change.set.empty()) return "To make it last, take it out of the container's options or the image's ENV.";
  const std::string flags = join(spell_change({.set = change.set}, Shell::docker), " ");
  return "To make it last, start the container with " +
         (container->engine == ContainerEngine::apptainer ? replace_all(flags, "-e ", "--env ") : flags);
}

}  // namespace

std::string path_word(const std::string& path) {
  for (const std::string variable : {"$HOME", "$USER", "$HOSTNAME"}) {
    const size_t at = path.find(variable);
    if (at == std::string::npos) continue;
    const std::string after = path.substr(at + variable.size());
    return text("{}\"{}\"{}", at == 0 ? "" : path_word(path.substr(0, at)), variable,
                after.empty() ? "" : path_word(after));
  }
  return shell_quote(path);
}

bool is_like(const Context& context, std::string_view distribution) {
  return contains(context.facts.system.distribution.ids, distribution);
}

Strings variable_evidence(const Context& context, const std::string& name) {
  Strings evidence = {text("{}={}", name, shell_quote(value_or_empty(context.environment, name)))};
  const auto& assignments = context.facts.process.assignments;
  if (assignments.contains(name)) append(evidence, mapped(assignments.at(name), &SourceLine::str));
  return evidence;
}

Strings mishap_evidence(const Mishap& mishap) {
  Strings evidence = {text("In {}: {}", mishap.step, mishap.detail)};
  append(evidence, mishap.output);
  return evidence;
}

Fix change_variables(const Context& context, const EnvironmentChange& change, std::string summary) {
  if (context.facts.image) {
    const std::string removal =
        change.unset.empty() ? "" : text(" Take {} out of the image's ENV.", join(change.unset, " and "));
    const std::string flags = join(spell_change({.set = change.set}, Shell::docker), " ");
    return {trim(summary + removal + (flags.empty() ? "" : text(" On that GPU, start the container with {}.", flags)))};
  }
  if (summary.empty()) summary = text("Run with {}.", change);
  const Process& process = context.facts.process;
  if (!process.unit.empty() && !context.facts.system.container) return change_unit(process, change, summary);
  Fix fix{trim(summary + " " + where_to_keep(context, change))};
  if (process.root.empty()) fix.commands = spell_change(change, login_shell(context.environment));
  for (auto& command : fix.commands) {
    for (const auto& [name, value] : change.set) command = replace_all(command, shell_quote(value), path_word(value));
  }
  return fix;
}

Fix add_kernel_parameter(const Context& context, const std::string& parameter, const std::string& before) {
  return edit_boot_loader(context, trim(text("{} Add {} to the kernel's parameters.", before, parameter)),
                          "--args=" + shell_quote(parameter));
}

Fix remove_kernel_parameter(const Context& context, const std::string& parameter) {
  return edit_boot_loader(context, text("Remove {} from the kernel's parameters.", parameter),
                          "--remove-args=" + shell_quote(parameter));
}

std::string rebuild_initramfs(const Context& context) {
  if (is_like(context, "debian")) return "sudo update-initramfs -u";
  return is_like(context, "arch") ? "sudo mkinitcpio -P" : "sudo dracut --force";
}

Strings install_package(const Context& context, const std::string& debian_name, const std::string& other_name) {
  if (context.facts.system.container) return {};
  if (is_like(context, "debian"))
    return {"sudo apt install " + (is_like(context, "ubuntu") ? other_name : debian_name)};
  if (uses_grubby(context)) return {"sudo dnf install --best " + other_name};
  return is_like(context, "arch") ? Strings{"sudo pacman -Syu " + other_name} : Strings{};
}

std::string pip(const Context& context, const std::string& arguments) {
  const auto& python = context.software.python;
  return text("{} -m pip {}", python ? path_word(python->executable) : "python3", arguments);
}

Fix install_pytorch(const Context& context) {
  const auto target = context.real_target();
  const auto build = recommended_build(target);
  if (!build)
    return {
        text("No ready-made PyTorch is known to cover {0}. Build one with PYTORCH_ROCM_ARCH={0}, or see whether AMD's "
             "TheRock project has added it.",
             target.value_or(GfxTarget{}))};
  const auto& python = context.software.python;
  // Distributions refuse pip in their own Python.
  if (python && (python->kind != PythonKind::system || context.facts.system.container || context.facts.image ||
                 !is_inside(python->prefix, "/usr"))) {
    return {text("Install {}.", build->name), {pip(context, "install --force-reinstall " + build->pip)}};
  }
  return {text("Install {} in a virtual environment, and activate that.", build->name),
          {R"(python3 -m venv "$HOME"/rocm-venv)", R"("$HOME"/rocm-venv/bin/python -m pip install )" + build->pip}};
}

Fix get_native_code(const Context& context) {
  const auto& torch = context.software.torch;
  const auto target = context.real_target();
  Fix fix = install_pytorch(context);
  if (!torch || torch->flavour != Flavour::rocm) {
    fix = {text("Use a ROCm, or a release of the program that bundles one, that is built for {}.",
                target.value_or(GfxTarget{}))};
  }
  if (context.chosen.empty()) return fix;
  const auto runnable =
      runnable_targets(context.facts, context.facts.gpu(context.subject.value_or(context.chosen.front())));
  const auto posed = context.as_given.target_of(context.subject.value_or(context.chosen.front()));
  if (const auto other = posed != target ? recommended_build(posed) : std::nullopt;
      other && target && posed && rate_override(*target, *posed).is_sound()) {
    fix.summary += text(" Or keep the override, and install {}: pip install {}", other->name, other->pip);
  }
  if (!runnable.empty() && !runnable.front().rating.is_sound() && runnable.front().rating.rating != Rating::harmful) {
    fix.summary += text(" Posing as {} is {}. --override risky tries it all the same.", runnable.front().target,
                        runnable.front().rating);
  }
  return fix;
}

}  // namespace rocmcheck
