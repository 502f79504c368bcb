#include "model/policy.h"

#include <algorithm>
#include <chrono>

namespace rocmcheck {

std::optional<VersionDemand> VersionDemand::parse(std::string_view spelling) {
  VersionDemand demand;
  demand.spelling_ = trim(spelling);
  // A space parts two comparisons too, unless it follows a sign.
  Strings pieces;
  for (const auto& word : tokens(spelling, ", \t")) {
    const bool follows_sign = !pieces.empty() && pieces.back().find_first_not_of("<>=!~") == std::string::npos;
    (follows_sign ? pieces.back() : pieces.emplace_back()) += word;
  }
  if (pieces.empty()) return std::nullopt;
  for (const auto& compact : pieces) {
    const size_t digits = std::min(compact.find_first_not_of("<>=!~"), compact.size());
    const std::string sign = compact.substr(0, digits);
    const std::string number =
        compact.ends_with(".*") ? compact.substr(digits, compact.size() - digits - 2) : compact.substr(digits);
    const auto version = Version::parse(number);
    if (!version || number.find_first_not_of("0123456789.") != std::string::npos ||
        !matches_any({"", "=", "==", "!=", "<", "<=", ">", ">=", "~="}, sign))
      return std::nullopt;
    if (sign == "~=") {
      // As in pip: from that version on, while all but its last part stay.
      demand.comparisons_.emplace_back(">=", *version);
      demand.comparisons_.emplace_back("==", version->first_parts(std::max<size_t>(version->size() - 1, 1)));
    } else {
      demand.comparisons_.emplace_back(sign, *version);
    }
  }
  return demand;
}

// Only as many parts count as were written, so "<=6.3" allows 6.3.3.
bool VersionDemand::allows(const Version& version) const {
  return std::ranges::all_of(comparisons_, [&](const auto& comparison) {
    const auto& [sign, bound] = comparison;
    const auto order = version.first_parts(bound.size()) <=> bound;
    if (std::is_eq(order)) return sign != "<" && sign != ">" && sign != "!=";
    return sign == "!=" || sign.starts_with(std::is_lt(order) ? '<' : '>');
  });
}

std::optional<Date> Date::parse(std::string_view spelling) {
  if (!matches_glob("????"
                    "-??"
                    "-??",
                    spelling))
    return std::nullopt;
  const auto part = [&](size_t start, size_t size) {
    return parse_number<unsigned>(spelling.substr(start, size)).value_or(0);
  };
  const std::chrono::year_month_day day{std::chrono::year(static_cast<int>(part(0, 4))), std::chrono::month(part(5, 2)),
                                        std::chrono::day(part(8, 2))};
  return day.ok() && part(0, 4) > 0 ? std::optional(Date{std::string(spelling)}) : std::nullopt;
}

}  // namespace rocmcheck
