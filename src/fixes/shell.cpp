#include "fixes/shell.h"

#include "base/lists.h"
#include "base/paths.h"
#include "fixes/windows_shells.h"

namespace rocmcheck {
namespace {

std::string double_quoted(std::string_view value) {
  return text("\"{}\"", replace_all(replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"));
}

std::string spell_set(const std::string& name, const std::string& value, Shell shell) {
  switch (shell) {
    case Shell::sh:
    case Shell::fish:
      return spell_export(name, shell_quote(value), shell);
    case Shell::dotenv:
      // Docker's --env-file keeps quotes as part of the value, so plain values go without.
      return text("{}={}", name, shell_quote(value) == value ? value : double_quoted(value));
    case Shell::docker:
      return text("-e {}={}", shell_quote(name), shell_quote(value));
    case Shell::powershell:
    case Shell::cmd:
      return windows_set(name, value, shell, Expansion::none);
    case Shell::systemd:
      break;
  }
  return "Environment=" + double_quoted(replace_all(name + "=" + value, "%", "%%"));
}

std::string spell_unset(const std::string& name, Shell shell) {
  switch (shell) {
    case Shell::sh:
      return "unset " + shell_quote(name);
    case Shell::fish:
      return "set -e " + shell_quote(name);
    case Shell::dotenv:
      return text("# Remove {}: an empty value is not the same.", printable(name));
    case Shell::docker:
      // Docker has no option for it: a bare name would copy the caller's value.
      return {};
    case Shell::powershell:
    case Shell::cmd:
      return windows_unset(name, shell);
    case Shell::systemd:
      break;
  }
  return "UnsetEnvironment=" + printable(name);
}

}  // namespace

std::optional<Shell> syntax_of_shell(std::string_view program) {
  const std::string name = replace_all(file_name(program), ".exe", "");
  if (name == "cmd") return Shell::cmd;
  if (name == "powershell" || name == "pwsh") return Shell::powershell;
  if (name == "fish") return Shell::fish;
  if (matches_any({"sh", "bash", "dash", "ash", "busybox", "zsh", "zsh-*", "ksh", "ksh93", "mksh"}, name))
    return Shell::sh;
  return std::nullopt;
}

Shell login_shell(const Environment& environment) {
  return syntax_of_shell(value_or_empty(environment, "SHELL")) == Shell::fish ? Shell::fish : Shell::sh;
}

std::string shell_word(std::string_view word, Shell shell) {
  if (is_of_windows(shell)) return windows_word(word, shell);
  for (const std::string_view variable : {"$HOME", "$USER"}) {
    const size_t at = word.find(variable);
    if (at == std::string_view::npos) continue;
    const std::string_view before = word.substr(0, at);
    const std::string_view after = word.substr(at + variable.size());
    std::string spelled = text("\"{}\"", variable);
    if (!before.empty()) spelled.insert(0, shell_word(before));
    if (!after.empty()) spelled += shell_word(after);
    return spelled;
  }
  return shell_quote(word);
}

std::string shell_command(const Strings& words, Shell shell) {
  return as_windows_command(join(mapped(words, [&](const auto& word) { return shell_word(word, shell); }), " "), shell);
}

std::string spell_export(const std::string& name, const std::string& word, Shell shell) {
  if (shell == Shell::fish) return text("set -gx {} {}", shell_quote(name), word);
  return text("export {}={}", shell_quote(name), word);
}

Strings spell_change(const EnvironmentChange& change, Shell shell) {
  Strings spelled;
  for (const auto& name : change.unset) spelled.push_back(spell_unset(name, shell));
  for (const auto& [name, value] : change.set) spelled.push_back(spell_set(name, value, shell));
  std::erase(spelled, "");
  return spelled;
}

}  // namespace rocmcheck
