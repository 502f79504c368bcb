#pragma once

#include "os/child.h"
#include "os/posix/descriptor.h"

// The one way in which rocmcheck starts a process.
namespace rocmcheck {

// All of these are closed on exec, and lie above the standard streams. Both are closed if they could not be made.
struct Ends {
  Descriptor ours;  // Of a pipe, the end that reads.
  Descriptor theirs;
};

Ends pipe_ends();
Ends socket_ends(int type);

struct Wiring {
  // What becomes of the program's standard streams. It inherits those that are null.
  const Descriptor* input = nullptr;
  const Descriptor* output = nullptr;
  const Descriptor* errors = nullptr;
  // With this pipe the program gets a process group of its own and no core dumps, and the kernel kills that group when
  // the pipe closes. The caller keeps both ends.
  const Ends* lifeline = nullptr;
};

// Gives the process id, once the program runs.
Result<int> spawn(const Command& command, const Wiring& wiring);

std::optional<std::string> find_program(const std::string& name, const Environment& environment);
// It stays in this process group, where it can ask for a password on the terminal.
Result<int> spawn_from_path(Command command, const Wiring& wiring);

}  // namespace rocmcheck
