#pragma once

#include "model/image.h"
#include "model/machine.h"
#include "model/measurements.h"
#include "model/request.h"
#include "model/software.h"

namespace rocmcheck {

struct EnvironmentChange {
  Environment set;
  Strings unset;

  bool empty() const { return set.empty() && unset.empty(); }
  Environment applied_to(Environment environment) const;
  // This change, then `later`.
  EnvironmentChange then(const EnvironmentChange& later) const;
  std::string str() const;
  bool operator==(const EnvironmentChange&) const = default;
  ROCMCHECK_FIELDS(set, unset)
};

struct Trial {
  EnvironmentChange change;
  std::string outcome;
  ROCMCHECK_FIELDS(change, outcome)
};

// The search for a setting that makes wrong results right.
struct Cure {
  std::optional<EnvironmentChange> found;
  std::string side_effect;
  bool ran_workloads = false;  // When it was confirmed.
  std::vector<Trial> trials;
  ROCMCHECK_FIELDS(found, side_effect, ran_workloads, trials)
};

// How the environment of rocmcheck's children differs from the user's.
struct Remedy {
  EnvironmentChange change;
  std::vector<Trial> alternatives;  // Rejected, or left untried.
  std::optional<Cure> cure;
  std::optional<EnvironmentChange> withheld;  // What would have been tried without --override off.
  ROCMCHECK_FIELDS(change, alternatives, cure, withheld)
};

// All that the checks know. A capture is this, saved.
struct Facts {
  Request request;
  std::string started;
  bool complete = true;
  System system;
  Process process;
  Driver driver;
  std::vector<Gpu> gpus;
  std::vector<PciDevice> npus;
  Software software;
  std::optional<ImageFacts> image;
  Remedy remedy;
  Measurements measured;

  const Gpu& gpu(int index) const { return gpus.at(static_cast<size_t>(index)); }
  Environment remedied_environment() const { return remedy.change.applied_to(process.environment); }
  ROCMCHECK_FIELDS(request, started, complete, system, process, driver, gpus, npus, software, image, remedy, measured)
};

}  // namespace rocmcheck
