#pragma once

#include "cli/command.h"

// The first command is the default one.
namespace rocmcheck {

std::string bash_completions(const std::vector<Subcommand>& commands);
std::string zsh_completions(const std::vector<Subcommand>& commands);
std::string fish_completions(const std::vector<Subcommand>& commands);

}  // namespace rocmcheck
