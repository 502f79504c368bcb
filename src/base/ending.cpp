#include "base/ending.h"

#include <map>

namespace rocmcheck {
namespace {

// Linux's numbers, which a capture keeps wherever it is read.
constexpr int kKillSignal = 9;

std::string describe_signal(int signal) {
  static const std::map<int, std::string> names = {{1, "Hangup"},
                                                   {2, "Interrupt"},
                                                   {3, "Quit"},
                                                   {4, "Illegal instruction"},
                                                   {5, "Trace/breakpoint trap"},
                                                   {6, "Aborted"},
                                                   {7, "Bus error"},
                                                   {8, "Floating point exception"},
                                                   {kKillSignal, "Killed"},
                                                   {11, "Segmentation fault"},
                                                   {13, "Broken pipe"},
                                                   {15, "Terminated"},
                                                   {24, "CPU time limit exceeded"},
                                                   {25, "File size limit exceeded"},
                                                   {31, "Bad system call"}};
  if (!names.contains(signal)) return text("signal {}", signal);
  return text("signal {} ({})", signal, names.at(signal));
}

// Windows ends a process that crashes, or cannot start, with a status whose top bit is set.
std::string describe_windows_status(uint32_t status) {
  static const std::map<uint32_t, std::string> names = {
      {0xC0000005, "access violation"},       {0xC0000017, "out of memory"},
      {0xC000001D, "illegal instruction"},    {0xC000007B, "a DLL is not valid"},
      {0xC00000FD, "stack overflow"},         {0xC0000135, "a DLL is missing"},
      {0xC0000139, "a DLL lacks a function"}, {0xC0000142, "a DLL failed to start"},
      {0xC0000374, "heap corruption"},        {0xC0000409, "aborted"},
      {0xE06D7363, "uncaught C++ exception"}};
  if (!names.contains(status)) return text("0x{:08X}", status);
  return text("0x{:08X} ({})", status, names.at(status));
}

}  // namespace

std::string Ending::str() const {
  switch (kind) {
    case EndingKind::exited:
      if (code < 0) return "ended with " + describe_windows_status(static_cast<uint32_t>(code));
      return text("exited with status {}", code);
    case EndingKind::signalled:
      return "was killed by " + describe_signal(code);
    case EndingKind::timed_out:
      return "did not answer in time";
    case EndingKind::interrupted:
      break;
  }
  return "was interrupted";
}

// rocmcheck kills a child only after a time-out or an interrupt, and those are kinds of their own.
bool Ending::was_killed_from_outside() const {
  if (kind == EndingKind::signalled) return code == kKillSignal;
  // A wrapper script survives, and passes the signal on as shells do.
  return kind == EndingKind::exited && code == 128 + kKillSignal;
}

}  // namespace rocmcheck
