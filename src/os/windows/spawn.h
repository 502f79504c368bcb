#pragma once

#include "os/child.h"
#include "os/windows/win32.h"

// The one way in which rocmcheck starts a process.
namespace rocmcheck {

struct Wiring {
  // What becomes of the program's standard streams. It gets this process's own for those that are null.
  HANDLE input = nullptr;
  HANDLE output = nullptr;
  HANDLE errors = nullptr;
  bool is_isolated = false;  // Ctrl-C does not reach it, and no dialog box holds it when it crashes.
};

// Windows ends all that is in the job when its last handle closes, and so also when rocmcheck is killed.
struct Spawned {
  Handle job;
  Handle process;

  bool has_exited(DWORD milliseconds) const { return WaitForSingleObject(process.get(), milliseconds) != WAIT_TIMEOUT; }
  int exit_code() const;
  // What it has started may outlive this object.
  void release() const;
};

Result<Spawned> spawn(const Command& command, const Wiring& wiring);

// As a shell finds it, but never in the working folder. A name with a slash only gets its extension.
std::optional<std::string> find_program(const std::string& name, const Environment& environment);
Result<Spawned> spawn_from_path(Command command, const Wiring& wiring);

}  // namespace rocmcheck
