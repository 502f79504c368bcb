#pragma once

#include <stdexcept>
#include <string>
#include <system_error>
#include <tl/expected.hpp>

#include "base/text.h"

namespace rocmcheck {

struct Error {
  std::string message;
  int system_code = 0;  // errno, where the system gave one.

  bool is_not_found() const { return system_code == ENOENT || system_code == ENOTDIR; }
};

template <class T>
using Result = tl::expected<T, Error>;

template <class... Arguments>
tl::unexpected<Error> failure(Pattern<Arguments...> pattern, const Arguments&... arguments) {
  return tl::unexpected(Error{text(pattern, arguments...)});
}

inline tl::unexpected<Error> failure(Error error) { return tl::unexpected(std::move(error)); }

inline std::string system_message(int code) { return std::generic_category().message(code); }

inline tl::unexpected<Error> system_failure(std::string_view subject, int code) {
  return tl::unexpected(Error{text("{}: {}", subject, system_message(code)), code});
}

// Thrown inside parsers, where every read can fail, and turned into a Result at their entry points.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void reject(Pattern<Arguments...> pattern, const Arguments&... arguments) {
  throw BadInput(text(pattern, arguments...));
}

template <class T>
T or_reject(Result<T> result) {
  if (!result) throw BadInput(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// Runs `parse`, and words its BadInput as an error about `subject`.
template <class Parse>
auto parsing(std::string_view subject, Parse parse) -> Result<decltype(parse())> {
  try {
    return parse();
  } catch (const BadInput& bad) {
    const std::string_view message = bad.what();
    return message.starts_with(subject) ? failure("{}", message) : failure("{}: {}", subject, message);
  }
}

}  // namespace rocmcheck
