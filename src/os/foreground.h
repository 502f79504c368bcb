#pragma once

#include <functional>

#include "os/child.h"

namespace rocmcheck {

// Runs the user's program from PATH, on this one's standard streams, and waits for it however long it takes.
// A request to stop is the program's to act on. `tick` is called a few times a second.
Result<Ending> run_in_foreground(const Command& command, const std::function<void()>& tick);

}  // namespace rocmcheck
