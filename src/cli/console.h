#pragma once

#include <mutex>
#include <set>

#include "engine/progress.h"
#include "model/action.h"
#include "os/clock.h"
#include "report/terminal.h"

namespace rocmcheck {

// One line on standard error, after the program's name.
void say(std::string_view message) noexcept;
// On standard error, as it is.
void show(const std::string& content);
// Throws BadInput if it cannot be written.
void print(std::string_view content);

TerminalStyle style_for(std::FILE* stream, int verbosity);

// Shows a run on standard error. On a terminal it keeps one line up to date, and clears up when the report is due.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(int verbosity);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  Progress listener();
  void show_activity(const std::string& activity);

 private:
  void show_tick(const std::string& line);
  void show_once(Status status, const std::string& line);
  std::string clipped(const std::string& line) const;

  TerminalStyle style_;
  bool is_live_;
  std::mutex mutex_;
  std::set<std::string> shown_;
  std::optional<Stopwatch> since_tick_;
};

// That of the parent process or, failing that, the usual one of this system and user.
Shell calling_shell();

// The one that commands in advice are spelt for.
Shell shell_of_fixes();

}  // namespace rocmcheck
