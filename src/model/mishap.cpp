#include "model/mishap.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

// ROCr follows its message with pages of detail, so the lines that name a fault go before the last ones.
Strings telling_lines(const std::string& printed) {
  constexpr size_t kKeptLines = 6;
  constexpr size_t kKeptColumns = 400;
  const Strings all = lines(without_python_stacks(printed));
  Strings kept = filtered(all, [](const std::string& line) {
    return matches_any({"*access fault*", "*error*", "*hang*", "*assert*", "*reset*"}, lower(line));
  });
  if (kept.empty()) kept = all;
  if (kept.size() > kKeptLines) kept.erase(kept.begin(), kept.end() - kKeptLines);
  return mapped(kept, [](const std::string& line) { return shortened(line, kKeptColumns); });
}

bool starts_python_stack(const std::string& line) { return has_text(line, "(most recent call first)"); }

// That of the thread that crashed or, without one, of the main thread, which comes last.
Strings innermost_frames(const std::string& printed) {
  constexpr size_t kKeptFrames = 3;
  Strings frames;
  bool has_crashed_thread = false;
  for (const auto& line : lines(printed)) {
    if (starts_python_stack(line)) {
      if (has_crashed_thread) break;
      has_crashed_thread = line.starts_with("Current thread");
      frames.clear();
    }
    // The import machinery and rocmcheck's script have names in angle brackets.
    if (line.starts_with("  File \"") && !line.starts_with("  File \"<") && frames.size() < kKeptFrames)
      frames.push_back(trim(line));
  }
  return frames;
}

}  // namespace

std::string without_python_stacks(const std::string& printed) {
  const auto is_other = [](const std::string& line) {
    return !starts_python_stack(line) &&
           !matches_any({"  File \"*", "Timeout (*)!", "Extension modules: *", "  Binary file \"*"}, line);
  };
  return join(filtered(lines(printed), is_other), "\n");
}

Mishap Mishap::from_ending(const Ending& ending, const std::string& step, Seconds limit) {
  Mishap mishap{MishapKind::crash, step, "the process " + ending.str(), telling_lines(ending.output),
                innermost_frames(ending.output)};
  if (ending.kind == EndingKind::interrupted) {
    mishap.kind = MishapKind::interrupted;
  } else if (ending.kind == EndingKind::timed_out) {
    mishap.kind = MishapKind::hang;
    mishap.detail = text("no answer within {:g} s", limit.count());
  } else if (ending.was_killed_from_outside()) {
    mishap.kind = MishapKind::killed;
  }
  return mishap;
}

bool Mishap::endangers_gpu() const {
  // From outside, a compilation that never ends cannot be told from a kernel that never does.
  if (kind == MishapKind::hang || kind == MishapKind::slow_compile) return true;
  const std::string said = lower(detail + join(output));
  return has_text(said, "gpu hang") || has_text(said, "gpu reset");
}

bool Mishap::was_reset_by_windows() const { return contains(output, kResetByWindows); }

bool Mishap::ended_child() const {
  return kind != MishapKind::error && kind != MishapKind::out_of_memory && kind != MishapKind::unavailable;
}

}  // namespace rocmcheck
