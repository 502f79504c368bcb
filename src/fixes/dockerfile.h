#pragma once

#include "base/environment.h"

// Fixes as lines of a Dockerfile.
namespace rocmcheck {

// A shell's command becomes a RUN line. An instruction, and a command of rocmcheck itself, stay as they are.
std::string as_dockerfile_line(const std::string& command);

Strings env_lines(const Environment& variables);

}  // namespace rocmcheck
