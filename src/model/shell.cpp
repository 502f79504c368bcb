#include "model/shell.h"

namespace rocmcheck {
namespace {

std::string double_quoted(std::string_view value) {
  return text("\"{}\"", replace_all(replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"));
}

std::string spell_set(const std::string& name, const std::string& value, Shell shell) {
  switch (shell) {
    case Shell::sh:
      return text("export {}={}", shell_quote(name), shell_quote(value));
    case Shell::fish:
      return text("set -gx {} {}", shell_quote(name), shell_quote(value));
    case Shell::dotenv:
      // Docker's --env-file keeps quotes as part of the value, so plain values go without.
      return text("{}={}", name, shell_quote(value) == value ? value : double_quoted(value));
    case Shell::docker:
      return text("-e {}={}", shell_quote(name), shell_quote(value));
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
    case Shell::systemd:
      break;
  }
  return "UnsetEnvironment=" + printable(name);
}

}  // namespace

Shell login_shell(const Environment& environment) {
  return value_or_empty(environment, "SHELL").ends_with("fish") ? Shell::fish : Shell::sh;
}

Strings spell_change(const EnvironmentChange& change, Shell shell) {
  Strings spelled;
  for (const auto& name : change.unset) spelled.push_back(spell_unset(name, shell));
  for (const auto& [name, value] : change.set) spelled.push_back(spell_set(name, value, shell));
  std::erase(spelled, "");
  return spelled;
}

}  // namespace rocmcheck
