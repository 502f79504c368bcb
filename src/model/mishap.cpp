#include "model/mishap.h"

#include "base/lists.h"

namespace rocmcheck {

Mishap Mishap::from_ending(const Ending& ending, const std::string& step, Seconds limit) {
  constexpr size_t kKeptLines = 6;
  constexpr size_t kKeptColumns = 400;
  Mishap mishap{.kind = MishapKind::crash, .step = step, .detail = "the process " + ending.str()};
  if (ending.kind == EndingKind::interrupted) mishap.kind = MishapKind::interrupted;
  if (ending.kind == EndingKind::timed_out) {
    mishap.kind = MishapKind::hang;
    mishap.detail = text("no answer within {:g} s", limit.count());
  }
  const Strings output = lines(ending.output);
  // ROCr follows its message with pages of detail, so the lines that name a fault go before the last ones.
  Strings kept = filtered(output, [](const std::string& line) {
    return matches_any({"*access fault*", "*error*", "*hang*", "*assert*", "*reset*"}, lower(line));
  });
  if (kept.empty()) kept = output;
  for (size_t i = kept.size() - std::min(kept.size(), kKeptLines); i < kept.size(); ++i)
    mishap.output.push_back(shortened(kept[i], kKeptColumns));
  return mishap;
}

bool Mishap::endangers_gpu() const {
  const std::string said = lower(detail + join(output));
  return kind == MishapKind::hang || has_text(said, "gpu hang") || has_text(said, "gpu reset");
}

bool Mishap::ended_child() const {
  return kind == MishapKind::crash || kind == MishapKind::hang || kind == MishapKind::slow_compile ||
         kind == MishapKind::interrupted;
}

}  // namespace rocmcheck
