#pragma once

#include "model/action.h"

// The syntax of PowerShell and of cmd. In a word, the $HOME and $USER that redaction leaves still expand.
namespace rocmcheck {

std::string windows_word(std::string_view word, Shell shell);
// PowerShell takes a command that starts with a quote for a mere string.
std::string as_windows_command(const std::string& line, Shell shell);

enum class Expansion : uint8_t { none, of_stand_ins };
std::string windows_set(const std::string& name, const std::string& value, Shell shell, Expansion expansion);
std::string windows_unset(const std::string& name, Shell shell);

Strings windows_append(const Strings& lines, const std::string& path, Shell shell);

}  // namespace rocmcheck
