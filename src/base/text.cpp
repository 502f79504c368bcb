#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace rocmcheck {
namespace {

// The length of the harmless character that starts `rest`, or 0.
size_t printable_length(std::string_view rest) {
  const auto lead = static_cast<unsigned char>(rest[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > rest.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (const char next : rest.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3fU);
  }
  constexpr std::array<uint32_t, 3> kSmallest = {0xa0, 0x800, 0x10000};
  const bool is_surrogate =
      (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;  // XML has none of these.
  const bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < kSmallest[length - 2] || code > 0x10ffff || is_surrogate || reorders_text ? 0 : length;
}

}  // namespace

std::string expand_pattern(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string trim(std::string_view line, std::string_view unwanted) {
  const size_t first = line.find_first_not_of(unwanted);
  if (first == std::string_view::npos) return {};
  return std::string(line.substr(first, line.find_last_not_of(unwanted) - first + 1));
}

std::string lower(std::string_view line) {
  std::string lowered(line);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lowered;
}

std::string upper(std::string_view line) {
  std::string raised(line);
  for (char& letter : raised) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return raised;
}

std::string replace_all(std::string_view line, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = line.find(from); !from.empty() && at != std::string_view::npos; at = line.find(from)) {
    replaced.append(line.substr(0, at)).append(to);
    line.remove_prefix(at + from.size());
  }
  return replaced.append(line);
}

std::string shortened(std::string_view line, size_t longest) {
  if (line.size() <= longest) return std::string(line);
  constexpr size_t kMostContinuationBytes = 3;
  size_t end = longest;
  while (end > 0 && longest - end < kMostContinuationBytes && (line[end] & 0xc0) == 0x80) --end;
  return text("{}...", line.substr(0, end));
}

bool has_text(std::string_view line, std::string_view part) { return line.find(part) != std::string_view::npos; }

bool starts_as_utf16(std::string_view content) {
  return content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff");
}

Strings split(std::string_view line, char separator) {
  Strings pieces;
  for (size_t at = line.find(separator); at != std::string_view::npos; at = line.find(separator)) {
    pieces.emplace_back(line.substr(0, at));
    line.remove_prefix(at + 1);
  }
  pieces.emplace_back(line);
  return pieces;
}

Strings tokens(std::string_view line, std::string_view separators) {
  Strings pieces;
  for (size_t start = line.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = separators.size() == 1 ? line.find(separators[0], start) : line.find_first_of(separators, start);
    pieces.emplace_back(line.substr(start, end - start));
    start = line.find_first_not_of(separators, end);
  }
  return pieces;
}

Strings lines(std::string_view content) { return tokens(content, "\n"); }

bool matches_glob(std::string_view glob, std::string_view name) {
  // The ending rules out most names without a search.
  for (; !glob.empty() && glob.back() != '*'; glob.remove_suffix(1), name.remove_suffix(1)) {
    if (name.empty() || (glob.back() != '?' && glob.back() != name.back())) return false;
  }
  size_t in_glob = 0;
  size_t in_name = 0;
  size_t after_star = std::string_view::npos;
  size_t star_match_end = 0;
  while (in_name < name.size()) {
    if (in_glob < glob.size() && glob[in_glob] == '*') {
      after_star = ++in_glob;
      star_match_end = in_name;
    } else if (in_glob < glob.size() && (glob[in_glob] == '?' || glob[in_glob] == name[in_name])) {
      ++in_glob;
      ++in_name;
    } else if (after_star != std::string_view::npos) {
      in_glob = after_star;
      in_name = ++star_match_end;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', in_glob) == std::string_view::npos;
}

bool matches_any(const Strings& globs, std::string_view name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(glob, name); });
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

std::string suggestion(std::string_view mistyped, const Strings& known) {
  const auto distance = [&](const std::string& name) { return edit_distance(mistyped, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest) > 1 + (mistyped.size() / 4)) return {};
  return text(" Did you mean {}?", *nearest);
}

std::string count_of(size_t count, std::string_view noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
  const double whole = std::round(seconds);
  if (!(whole >= 60)) return text("{:.0f} s", whole);
  const bool has_hours = whole >= 3600;
  const double amount = has_hours ? std::floor(whole / 60) : whole;
  const std::string large = text("{:.0f} {}", std::floor(amount / 60), has_hours ? "h" : "min");
  const double rest = std::fmod(amount, 60);
  return rest == 0 ? large : text("{} {:.0f} {}", large, rest, has_hours ? "min" : "s");
}

std::string byte_size(uint64_t bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  std::string number = text("{:.1f}", amount);
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return text("{} {}", number, kUnits[unit]);
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-.,/:@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  // A backslash stays outside the quotes, because fish reads it inside them and sh does not.
  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' || letter == '\\' ? text("'\\{}'", letter) : std::string(1, letter);
  }
  return quoted + "'";
}

std::string printable(std::string_view raw) {
  std::string safe;
  while (!raw.empty()) {
    const size_t length = printable_length(raw);
    if (length == 0) safe += text("\\x{:02x}", static_cast<unsigned char>(raw[0]));
    safe += raw.substr(0, length);
    raw.remove_prefix(std::max<size_t>(length, 1));
  }
  return safe;
}

}  // namespace rocmcheck
