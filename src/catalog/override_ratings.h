#pragma once

#include "model/target.h"

namespace rocmcheck {

// From best to worst.
ROCMCHECK_ENUM(Rating, native, safe, probably_safe, folk, risky, unrated, harmful)

struct OverrideRating {
  Rating rating = Rating::unrated;
  size_t preference = 0;  // Lower is better.
  std::string reason;

  bool is_sound() const { return rating <= Rating::folk; }
  std::string str() const;
};

OverrideRating rate_override(GfxTarget real, GfxTarget posing_as);

}  // namespace rocmcheck
