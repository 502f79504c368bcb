#pragma once

#include "host/host.h"
#include "model/process.h"

// Programs that change a process and then become another, such as env, gosu and `conda run`.
namespace rocmcheck {

// A process on its way to the container's program. It has all of its variables.
struct Starting {
  Process process;
  std::string folder;
  std::string unknown_user;  // Whom a wrapper was to become.
};

bool switches_user(const std::string& program);

// Such as `conda run` or `uv run`.
bool is_environment_manager(const Strings& command);

// Makes the wrapper's changes, and gives the command that it runs. Nothing if that program is no wrapper.
std::optional<Strings> unwrap(const Host& host, const Strings& command, Starting& state);

// As its bin/activate does.
void activate_venv(const std::string& prefix, Starting& state);

// Takes a name or a path. False if there is no such environment.
bool activate_conda(const Host& host, const std::string& environment, Starting& state);

}  // namespace rocmcheck
