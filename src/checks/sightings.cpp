#include "checks/sightings.h"

#include "catalog/error_search.h"
#include "checks/review.h"
#include "model/system.h"

namespace rocmcheck {
namespace {

const Clues* clues_of(const Context& context, const CheckId& check) {
  return first_with(context.run.clues, &Clues::check, check);
}

std::string all_that_was_said(const Mishap* mishap, const Clues* clues) {
  Strings said;
  if (clues != nullptr) said = clues->runtime_log;
  if (mishap != nullptr) {
    append(said, mishap->output);
    said.push_back(mishap->detail);
  }
  return join(said, "\n");
}

bool has_message(const KnownBug& bug, const std::string& said) {
  return std::ranges::any_of(bug.messages, [&](const auto& message) { return has_text(lower(said), lower(message)); });
}

bool mishap_shows(const KnownBug& bug, const Mishap& mishap, const Clues* clues) {
  const std::string said = all_that_was_said(&mishap, clues);
  if (has_message(bug, said)) return true;
  if (mishap.kind == MishapKind::hang) return contains(bug.symptoms, Trouble::hang);
  // A memory fault ends in an abort, and the fault is what tells.
  const auto matches = find_errors(said);
  if (!matches.empty() && matches.front().pattern->shows)
    return contains(bug.symptoms, *matches.front().pattern->shows);
  return mishap.kind == MishapKind::crash && contains(bug.symptoms, Trouble::crash);
}

bool fault_shows(const Context& context, const KnownBug& bug, const Fault& fault) {
  if (fault.id.gpu && context.subject && fault.id.gpu != context.subject) return false;
  if (fault.is_wrong_result()) return matches_any(bug.operators, fault.culprit);
  if (fault.mishap) return mishap_shows(bug, *fault.mishap, clues_of(context, fault.id.check));
  return contains(bug.symptoms, Trouble::no_gpu);
}

bool log_shows(const KnownBug& bug, const std::vector<LogLine>& log) {
  return std::ranges::any_of(log, [&](const LogLine& line) {
    const LogPattern* pattern = first_with(log_patterns(), &LogPattern::id, line.pattern);
    return has_message(bug, line.content) ||
           (pattern != nullptr && pattern->shows && contains(bug.symptoms, *pattern->shows));
  });
}

const ErrorPattern* first_real_error(const Context& context, const Mishap* mishap) {
  const auto matches = find_errors(all_that_was_said(mishap, clues_of(context, context.check)));
  if (matches.empty() || matches.front().pattern->kind != ErrorKind::error) return nullptr;
  return matches.front().pattern;
}

}  // namespace

bool has_shown(const Context& context, const KnownBug& bug) {
  const Run& run = context.run;
  // rocmcheck runs nothing of another package but its import.
  if (!bug.packages.empty()) {
    return std::ranges::any_of(run.imports, [&](const Import& import) {
      return import.mishap && bug.packages.contains(import.package) && mishap_shows(bug, *import.mishap, nullptr);
    });
  }
  if (std::ranges::any_of(context.review->faults, [&](const Fault& fault) { return fault_shows(context, bug, fault); }))
    return true;
  const bool has_log = context.system != nullptr && context.system->log;
  return log_shows(bug, run.kernel_log) || (has_log && log_shows(bug, *context.system->log));
}

Strings logged_evidence(const Context& context, const Mishap* mishap) {
  constexpr size_t kShownKernelLines = 3;
  Strings evidence;
  if (const ErrorPattern* error = first_real_error(context, mishap)) evidence.push_back(error->meaning);
  if (const Clues* clues = clues_of(context, context.check)) {
    for (const auto& line : clues->runtime_log) evidence.push_back("With the runtime's logging on: " + line);
    if (!clues->unfound_libraries.empty())
      evidence.push_back("The loader looked in vain for " + join(clues->unfound_libraries));
    const bool stopped_loading =
        mishap != nullptr && mishap->ended_child() && matches_any({"import *", "loading *"}, mishap->step);
    if (stopped_loading && !clues->last_library.empty())
      evidence.push_back("The last library loaded was " + clues->last_library);
  }
  const auto& log = context.run.kernel_log;
  for (size_t i = 0; i < std::min(log.size(), kShownKernelLines); ++i)
    evidence.push_back(
        text("{} log, during the run: {}", context.windows != nullptr ? "System" : "Kernel", log[i].content));
  return evidence;
}

Advice advice_from_messages(const Context& context, const Mishap* mishap) {
  const ErrorPattern* error = first_real_error(context, mishap);
  // What it advises for a fault on the GPU is to look for a bug in one's own program.
  if (error == nullptr || error->shows == Trouble::fault) return {};
  const std::string& advice = error->advice_on(context.windows != nullptr);
  return advice.empty() ? Advice{} : Advice{Manual{advice}};
}

}  // namespace rocmcheck
