#pragma once

#include "base/result.h"

namespace rocmcheck {

// It may throw BadInput. Any other exception is a fault.
struct FuzzTarget {
  std::string name;
  void (*parse)(std::string_view input);
  bool is_json = false;
};

const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace rocmcheck
