#include "cli/command.h"
#include "cli/console.h"
#include "cli/own_window.h"
#include "fixes/file_changes.h"
#include "os/console.h"
#include "os/interrupts.h"
#include "os/process.h"
#include "probes/runtime/runtime_probes.h"

int main(int argc, char** argv) {
  using namespace rocmcheck;
  try {
    const Strings arguments = program_arguments({argv, static_cast<size_t>(argc)});
    if (arguments.size() == 1 && arguments.front() == kProbeCommand) serve_probe();
    guard_standard_streams();
    if (arguments.size() == 1 && arguments.front() == kWriteCommand) {
      serve_write();
      return 0;
    }
    if (arguments.empty() && has_own_window()) return run_in_own_window();
    return run_command_line(arguments);
  } catch (const std::exception& error) {
    say(error.what());
    return was_interrupted() ? kExitInterrupted : kExitBadInput;
  }
}
