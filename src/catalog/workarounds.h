#pragma once

#include "base/environment.h"
#include "base/reflection.h"

namespace rocmcheck {

struct Workaround {
  Strings operators;
  Environment set;
  Strings unset;
  std::string side_effect;
  std::string source;
  ROCMCHECK_FIELDS(operators, set, unset, side_effect, source)
};

const std::vector<Workaround>& workarounds();

}  // namespace rocmcheck
