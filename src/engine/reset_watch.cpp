#include "engine/reset_watch.h"

#include "probes/windows/machine.h"

namespace rocmcheck {

ResetWatch::ResetWatch() : before_(logged()) {}

std::vector<LogLine> ResetWatch::logged() const {
  if (host_->windows() == nullptr) return {};
  return read_gpu_resets(*host_).value_or(std::vector<LogLine>{});
}

std::vector<LogLine> ResetWatch::resets() const {
  return filtered(logged(),
                  [&](const LogLine& line) { return first_with(before_, &LogLine::content, line.content) == nullptr; });
}

void ResetWatch::explain(Mishap& mishap) const {
  if (mishap.is_fault() && !resets().empty()) mishap.output.emplace_back(kResetByWindows);
}

}  // namespace rocmcheck
