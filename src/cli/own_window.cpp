#include "cli/own_window.h"

#include "base/paths.h"
#include "cli/command.h"
#include "cli/console.h"
#include "os/console.h"
#include "os/file_edits.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

// Beside the program, where the user is looking. Opened from inside a zip, it lies in a folder that Windows deletes.
std::string place_for_report() {
  const Environment variables = current_environment();
  const std::string beside = parent_of(own_executable());
  const std::string home = typed_path(value_or_empty(variables, "USERPROFILE"));
  const bool is_temporary = has_text(lower(beside), "/appdata/local/temp/");
  for (const auto& folder : {is_temporary ? home : beside, home}) {
    std::string path = path_in(folder, "rocmcheck-report.html");
    for (int number = 2; has_entry(path); ++number) path = path_in(folder, text("rocmcheck-report-{}.html", number));
    if (check_writable(path)) return path;
  }
  reject("neither {} nor {} can take the report", beside, home);
}

}  // namespace

int run_in_own_window() {
  int status = kExitBadInput;
  try {
    const std::string report = place_for_report();
    status = run_command_line({"--output", report});
    show(text("\nThe report is in {}\n", printable(with_backslashes(report))));
  } catch (const BadInput& bad) {
    say(bad.what());
  }
  if (was_interrupted()) return kExitInterrupted;
  release_interrupts();
  ask_on_terminal("Press Enter to close this window.");
  return status;
}

}  // namespace rocmcheck
