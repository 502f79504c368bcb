#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rocmcheck {

using Strings = std::vector<std::string>;

template <class T>
concept HasText = requires(const T& value) { value.str(); };

template <class T>
using TextArgument = std::conditional_t<HasText<T>, std::string, const T&>;

template <class... Arguments>
using Pattern = fmt::format_string<TextArgument<Arguments>...>;

template <class T>
TextArgument<T> as_text_argument(const T& value) {
  if constexpr (HasText<T>) {
    return value.str();
  } else {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the full expression.
  }
}

std::string expand_pattern(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format that also takes any type with a str() member.
template <class... Arguments>
std::string text(Pattern<Arguments...> pattern, const Arguments&... arguments) {
  const auto expand = [&](const auto&... plain) { return expand_pattern(pattern, fmt::make_format_args(plain...)); };
  return expand(as_text_argument(arguments)...);
}

template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string joined;
  std::string_view before;
  for (const auto& item : items) {
    joined += text("{}{}", before, item);
    before = separator;
  }
  return joined;
}

template <class Number>
std::optional<Number> parse_number(std::string_view digits, int base = 10) {
  if (base == 16 && digits.starts_with("0x")) digits.remove_prefix(2);
  Number number{};
  const char* const last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, number, base);
  if (error != std::errc() || end != last) return std::nullopt;
  return number;
}

std::string trim(std::string_view line, std::string_view unwanted = " \t\r\n");
std::string lower(std::string_view line);
std::string upper(std::string_view line);
std::string replace_all(std::string_view line, std::string_view from, std::string_view to);
// At most `longest` bytes of the line, in whole characters, and "..." if it had more.
std::string shortened(std::string_view line, size_t longest);
bool has_text(std::string_view line, std::string_view part);
// By its byte-order mark.
bool starts_as_utf16(std::string_view content);

// Keeps empty pieces.
Strings split(std::string_view line, char separator);
// Drops empty pieces.
Strings tokens(std::string_view line, std::string_view separators = " \t\r\n");
Strings lines(std::string_view content);

// Knows * and ? only.
bool matches_glob(std::string_view glob, std::string_view name);
bool matches_any(const Strings& globs, std::string_view name);
size_t edit_distance(std::string_view from, std::string_view to);
// " Did you mean X?" for a near miss, else nothing.
std::string suggestion(std::string_view mistyped, const Strings& known);

std::string count_of(size_t count, std::string_view noun);
std::string byte_size(uint64_t bytes);
// "42 s", "10 min" or "1 h 5 min".
std::string duration_text(double seconds);
std::string shell_quote(std::string_view word);
// One line of valid UTF-8 that cannot steer a terminal.
std::string printable(std::string_view raw);

}  // namespace rocmcheck
