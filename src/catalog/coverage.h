#pragma once

#include "catalog/override_ratings.h"
#include "model/facts.h"

// Matches installed code to a GPU the way HIP does.
namespace rocmcheck {

// A GPU as the loader sees it: a feature that it has is on or off, never "any".
struct LoaderDevice {
  TargetId isa;
  std::string generic;
  std::optional<Version> rocm;
};

struct Coverage {
  CoverageState state = CoverageState::missing;
  size_t covered = 0;               // Bundles.
  const Inventory* part = nullptr;  // The one that decides.

  bool is_unreadable() const { return part->error.has_value(); }
};

LoaderDevice loader_device(const Facts& facts, const Gpu& gpu, GfxTarget target, const Environment& environment);
Coverage coverage_of(const Inventory& inventory, const LoaderDevice& device);
// That of its worst part.
Coverage coverage_of(const Component& component, const LoaderDevice& device);

// The newest code object format that this release loads.
int newest_code_version(const std::optional<Version>& rocm);

// Whether the runtime knows `target` and no required component lacks it. Unreadable code gets the benefit of the
// doubt here, since no override would help; its own check reports it.
bool can_run_as(const Facts& facts, const Gpu& gpu, GfxTarget target, const Environment& environment);

struct Substitute {
  GfxTarget target;
  OverrideRating rating;
};

// The targets of the GPU's major version that it could run as, its own included, best first.
// Each is judged with xnack off if it needs that.
std::vector<Substitute> runnable_targets(const Facts& facts, const Gpu& gpu);

}  // namespace rocmcheck
