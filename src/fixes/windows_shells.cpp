#include "fixes/windows_shells.h"

#include "base/lists.h"
#include "base/paths.h"

namespace rocmcheck {
namespace {

bool is_bare_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || has_text("_-./:\\+", {&letter, 1});
  };
  // PowerShell splits an option with one dash at a dot or a colon.
  const bool is_split = word.starts_with('-') && !word.starts_with("--") && word.find_first_of(".:") != word.npos;
  return !word.empty() && !is_split && std::ranges::all_of(word, is_plain);
}

// PowerShell takes typographic quotes for plain ones.
std::string powershell_literal(std::string_view word) {
  std::string spelled = printable(word);
  for (const std::string quote : {"'", "‘", "’", "‚", "‛"}) spelled = replace_all(spelled, quote, quote + quote);
  return "'" + spelled + "'";
}

std::string powershell_expanding(std::string_view word) {
  if (!has_text(word, "$HOME") && !has_text(word, "$USER")) return powershell_literal(word);
  std::string spelled = printable(word);
  for (const std::string special : {"`", "$", "\"", "“", "”", "„"})
    spelled = replace_all(spelled, special, "`" + special);
  return '"' + replace_all(replace_all(spelled, "`$HOME", "${HOME}"), "`$USER", "${env:USERNAME}") + '"';
}

std::string with_cmd_stand_ins(const std::string& spelled) {
  return replace_all(replace_all(spelled, "$HOME", "%USERPROFILE%"), "$USER", "%USERNAME%");
}

// For outside of quotes. A caret after a percent sign keeps it from starting a variable's name.
std::string cmd_escaped(std::string_view words) {
  std::string spelled;
  for (const char letter : printable(words)) {
    if (has_text("^&|<>\"()", {&letter, 1}) || spelled.ends_with('%')) spelled += '^';
    spelled += letter;
  }
  return spelled;
}

std::string cmd_quoted(std::string_view word) {
  std::string spelled = replace_all(replace_all(printable(word), "\"", "\"\""), "%", "\"^%\"");
  // The program would take the closing quote for an escaped one.
  spelled.append(spelled.size() - (spelled.find_last_not_of('\\') + 1), '\\');
  return '"' + with_cmd_stand_ins(spelled) + '"';
}

}  // namespace

std::string windows_word(std::string_view word, Shell shell) {
  const bool is_path = has_drive(word) || word.starts_with("//") || word.starts_with("$HOME/");
  std::string native = is_path ? with_backslashes(word) : std::string(word);
  if (is_bare_word(native)) return native;
  return shell == Shell::cmd ? cmd_quoted(native) : powershell_expanding(native);
}

std::string as_windows_command(const std::string& line, Shell shell) {
  const bool starts_quoted = line.starts_with('\'') || line.starts_with('"');
  return shell == Shell::powershell && starts_quoted ? "& " + line : line;
}

std::string windows_set(const std::string& name, const std::string& value, Shell shell, Expansion expansion) {
  const bool expands = expansion == Expansion::of_stand_ins;
  if (shell == Shell::powershell) {
    const std::string spelled = expands ? powershell_expanding(value) : powershell_literal(value);
    if (is_bare_word(name) && !has_text(name, "-") && !has_text(name, ".")) return text("$env:{} = {}", name, spelled);
    return text("[Environment]::SetEnvironmentVariable({}, {})", powershell_literal(name), spelled);
  }
  const std::string assignment = printable(name + "=" + value);
  const bool can_be_quoted = assignment.find_first_of("\"%") == std::string::npos;
  const std::string spelled = can_be_quoted ? '"' + assignment + '"' : cmd_escaped(assignment);
  return "set " + (expands ? with_cmd_stand_ins(spelled) : spelled);
}

std::string windows_unset(const std::string& name, Shell shell) {
  if (shell == Shell::cmd) return windows_set(name, "", shell, Expansion::none);
  return text("[Environment]::SetEnvironmentVariable({}, [NullString]::Value)", powershell_literal(name));
}

Strings windows_append(const Strings& lines, const std::string& path, Shell shell) {
  const std::string file = windows_word(path, shell);
  if (shell == Shell::powershell)
    return {text("Add-Content -LiteralPath {} -Value {}", file, join(mapped(lines, powershell_literal)))};
  return mapped(lines, [&](const std::string& line) {
    return text(">>{} echo{}{}", file, line.empty() ? "." : " ", cmd_escaped(line));
  });
}

}  // namespace rocmcheck
