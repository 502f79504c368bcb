#pragma once

#include "cli/command.h"

namespace rocmcheck {

// In roff, for man(1).
std::string manual_page(const std::vector<Subcommand>& commands);

}  // namespace rocmcheck
