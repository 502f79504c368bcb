#include "base/version.h"

#include <algorithm>

namespace rocmcheck {

std::optional<Version> Version::parse(std::string_view spelling) {
  Version version;
  for (const auto& digits : split(spelling.substr(0, spelling.find_first_not_of("0123456789.")), '.')) {
    const auto number = parse_number<int>(digits);
    if (!number) break;
    version.parts_.push_back(*number);
  }
  if (version.parts_.empty()) return std::nullopt;
  return version;
}

Version Version::first_parts(size_t count) const {
  Version shorter = *this;
  shorter.parts_.resize(count);
  return shorter;
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  for (size_t i = 0; i < std::max(parts_.size(), other.parts_.size()); ++i) {
    if (part(i) != other.part(i)) return part(i) <=> other.part(i);
  }
  return std::weak_ordering::equivalent;
}

}  // namespace rocmcheck
