#pragma once

#include "base/reflection.h"
#include "model/check_id.h"

// What known messages mean.
namespace rocmcheck {

// How a failure shows.
ROCMCHECK_ENUM(Trouble, hang, crash, fault, nan, wrong, slow, memory, no_gpu)
ROCMCHECK_ENUM(ErrorKind, error, generic, symptom, harmless)

struct LogPattern {
  std::string id;
  Strings all;
  std::optional<Trouble> shows;
  std::string title;
  std::string fix;
  std::string source;
  ROCMCHECK_FIELDS(id, all, shows, title, fix, source)
};

struct ErrorCause {
  CheckId check;
  std::string why;
  ROCMCHECK_FIELDS(check, why)
};

struct ErrorPattern {
  Strings any;
  ErrorKind kind = ErrorKind::error;
  std::optional<Trouble> shows;
  std::string meaning;
  std::vector<ErrorCause> causes;  // The likeliest first.
  std::string advice;
  std::optional<std::string> advice_on_windows;  // Where that differs. It may be empty.
  std::string source;

  const std::string& advice_on(bool is_windows) const {
    return is_windows && advice_on_windows ? *advice_on_windows : advice;
  }
  ROCMCHECK_FIELDS(any, kind, shows, meaning, causes, advice, advice_on_windows, source)
};

const std::vector<LogPattern>& log_patterns();
const LogPattern* match_log_line(std::string_view line);

const std::vector<ErrorPattern>& error_patterns();

}  // namespace rocmcheck
