#pragma once

#include "base/lists.h"
#include "model/report.h"

namespace rocmcheck {

// What a check says about one subject.
struct Outcome {
  Finding finding;
  bool applies = true;
  bool is_pending = false;  // Its measurement has not been made.
  bool stops_dependents = false;

  template <class... Arguments>
  Outcome& evidence(Pattern<Arguments...> pattern, const Arguments&... arguments) {
    finding.evidence.push_back(text(pattern, arguments...));
    return *this;
  }
  Outcome& evidence_lines(const Strings& more) {
    append(finding.evidence, more);
    return *this;
  }
  Outcome& fix(Fix advice) {
    finding.fix = std::move(advice);
    return *this;
  }
  Outcome& blocks(bool stops) {
    stops_dependents = stops;
    return *this;
  }
  Outcome& remedied(bool is_remedied = true) {
    finding.remedied = is_remedied;
    return *this;
  }
};

// Failures and errors stop the checks that come after them, unless told otherwise.
template <class... Arguments>
Outcome outcome(Status status, Pattern<Arguments...> title, const Arguments&... arguments) {
  return {.finding = {.status = status, .title = text(title, arguments...)},
          .stops_dependents = status >= Status::error};
}

template <class... Arguments>
Outcome pass(Pattern<Arguments...> title, const Arguments&... arguments) {
  return outcome(Status::pass, title, arguments...);
}

template <class... Arguments>
Outcome warn(Pattern<Arguments...> title, const Arguments&... arguments) {
  return outcome(Status::warn, title, arguments...);
}

template <class... Arguments>
Outcome fail(Pattern<Arguments...> title, const Arguments&... arguments) {
  return outcome(Status::fail, title, arguments...);
}

template <class... Arguments>
Outcome skip(Pattern<Arguments...> title, const Arguments&... arguments) {
  return outcome(Status::skip, title, arguments...);
}

// The cause is that other check's to report.
inline Outcome left_to(const std::string& check) {
  Outcome left = skip("Blocked by {}", check);
  left.finding.blocked_by = check;
  return left;
}

// Leaves no finding.
inline Outcome not_applicable() { return {.applies = false}; }

inline Outcome pending() { return {.finding = {.title = "Not measured"}, .is_pending = true}; }

}  // namespace rocmcheck
