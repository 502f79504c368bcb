#include "os/interrupts.h"

#include <atomic>

#include "os/windows/win32.h"

namespace rocmcheck {
namespace {

std::atomic<bool> interrupted = false;
bool is_catching = false;

BOOL WINAPI note_interrupt(DWORD event) {
  interrupted = true;
  // When the window closes, Windows ends the process as soon as this returns, and otherwise after five seconds.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void catch_interrupts() {
  if (!std::exchange(is_catching, true)) SetConsoleCtrlHandler(note_interrupt, TRUE);
}

void release_interrupts() {
  if (std::exchange(is_catching, false)) SetConsoleCtrlHandler(note_interrupt, FALSE);
}

bool was_interrupted() { return interrupted; }

}  // namespace rocmcheck
