#pragma once

#include "model/facts.h"

namespace rocmcheck {

ROCMCHECK_ENUM(Shell, sh, fish, dotenv, docker, systemd)

Shell login_shell(const Environment& environment);

// The change in that syntax, one line an entry.
Strings spell_change(const EnvironmentChange& change, Shell shell);

}  // namespace rocmcheck
