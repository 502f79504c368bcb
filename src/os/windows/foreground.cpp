#include "os/foreground.h"

#include "os/interrupts.h"
#include "os/windows/spawn.h"

namespace rocmcheck {
namespace {

BOOL WINAPI leave_to_program(DWORD event) {
  return static_cast<BOOL>(event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT);
}

}  // namespace

Result<Ending> run_in_foreground(const Command& command, const std::function<void()>& tick) {
  constexpr DWORD kTickMilliseconds = 250;
  release_interrupts();
  Command found = command;
  std::string& name = found.arguments.front();
  // cmd also looks in the working folder, and the user has named this program.
  if (!find_program(name, command.environment) && find_program("./" + name, command.environment)) name.insert(0, "./");
  SetConsoleCtrlHandler(leave_to_program, TRUE);
  const auto program = spawn_from_path(found, {});
  while (program && !program->has_exited(kTickMilliseconds)) tick();
  SetConsoleCtrlHandler(leave_to_program, FALSE);
  if (!program) return failure(program.error());
  program->release();
  return Ending{EndingKind::exited, program->exit_code()};
}

}  // namespace rocmcheck
