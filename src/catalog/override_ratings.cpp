#include "catalog/override_ratings.h"

#include "catalog/config_file.h"

namespace rocmcheck {
namespace {

struct Rule {
  Strings real;
  Strings as;
  Rating rating = Rating::unrated;
  std::string reason;
  std::string source;
  ROCMCHECK_FIELDS(real, as, rating, reason, source)
};

struct OverridesFile {
  std::vector<Rule> rule;
  ROCMCHECK_FIELDS(rule)
};

}  // namespace

std::string OverrideRating::str() const {
  return text("{}: {}", rating == Rating::folk ? "folk practice" : replace_all(name_of(rating), "_", " "), reason);
}

OverrideRating rate_override(GfxTarget real, GfxTarget posing_as) {
  if (real == posing_as) return {Rating::native, 0, "it is the GPU's own target"};
  const auto& rules = config_file<OverridesFile>("overrides.toml").rule;
  if (real.major != posing_as.major) {
    return {Rating::harmful, rules.size(),
            "it is another instruction set, which causes memory faults, hangs and resets"};
  }
  for (size_t i = 0; i < rules.size(); ++i) {
    if (matches_any(rules[i].real, real.str()) && matches_any(rules[i].as, posing_as.str())) {
      return {rules[i].rating, i, rules[i].reason};
    }
  }
  return {Rating::unrated, rules.size(), "nothing is known about this pair"};
}

}  // namespace rocmcheck
