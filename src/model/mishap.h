#pragma once

#include "base/ending.h"
#include "base/reflection.h"
#include "base/seconds.h"

namespace rocmcheck {

// `unavailable` is an operator, dtype or back end that the device lacks. `killed` is by someone other than rocmcheck.
// `not_started` is a child of rocmcheck's own that ended before it had loaded anything.
ROCMCHECK_ENUM(MishapKind, error, crash, hang, slow_compile, out_of_memory, unavailable, interrupted, killed,
               not_started)

constexpr std::string_view kResetByWindows = "Windows logged a GPU reset";

// Why a child gave no result.
struct Mishap {
  MishapKind kind = MishapKind::error;
  std::string step;  // What was in flight.
  std::string detail;
  Strings output;        // Its most telling lines.
  Strings python_stack;  // Of an import, innermost first.

  static Mishap from_ending(const Ending& ending, const std::string& step, Seconds limit);

  // The GPU may be wedged or freshly reset, and more work could freeze the desktop.
  bool endangers_gpu() const;
  bool was_reset_by_windows() const;
  bool ended_child() const;
  bool came_from_outside() const { return kind >= MishapKind::interrupted; }
  // As opposed to a limit of the machine or of the run.
  bool is_fault() const { return kind == MishapKind::error || kind == MishapKind::crash || kind == MishapKind::hang; }
  ROCMCHECK_FIELDS(kind, step, detail, output, python_stack)
};

// What a child printed, less the stacks that Python's faulthandler dumped.
std::string without_python_stacks(const std::string& printed);

}  // namespace rocmcheck
