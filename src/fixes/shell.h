#pragma once

#include "model/action.h"

// The syntax of the shells, and of the files that set variables.
namespace rocmcheck {

// Nothing for a program that is no known shell.
std::optional<Shell> syntax_of_shell(std::string_view program);
Shell login_shell(const Environment& environment);

// One word of a command. The $HOME and $USER that redaction leaves in it still expand.
std::string shell_word(std::string_view word, Shell shell = Shell::sh);
std::string shell_command(const Strings& words, Shell shell);

// For sh or fish. The value is a finished word.
std::string spell_export(const std::string& name, const std::string& word, Shell shell);
// The change in that syntax, one line an entry. Its values are taken literally.
Strings spell_change(const EnvironmentChange& change, Shell shell);

}  // namespace rocmcheck
