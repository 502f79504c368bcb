#pragma once

#include "base/environment.h"
#include "model/inventory.h"

namespace rocmcheck {

struct ScanOptions {
  bool hostcall = false;    // Means reading all of the code, not only its headers.
  Environment environment;  // For the variables that steer the kpack loader.
};

struct BundleEntry {
  Code code;
  uint64_t bytes = 0;
  std::optional<bool> needs_hostcall;
};

void add_bundle(Inventory& inventory, const std::vector<BundleEntry>& entries);
// The running total for a target, made on first use.
TargetTotal& total_of(Inventory& inventory, const TargetId& target);

}  // namespace rocmcheck
