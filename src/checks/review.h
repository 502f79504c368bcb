#pragma once

#include "checks/proof.h"

// What a record's runs show when taken together: which one the findings are about, and whether another cured it.
namespace rocmcheck {

// A run that was made in the hope of doing better.
struct Trial {
  Purpose purpose = Purpose::trial;
  EnvironmentChange change;
  bool prefers_rocblas = false;
  TrialOutcome outcome = TrialOutcome::undecided;
  std::optional<CheckId> failed_check;
};

struct Cure {
  EnvironmentChange change;  // From the user's environment.
  bool is_empty_caches = false;
  const Run* confirmation = nullptr;
  std::vector<CaseId> uncontrolled;  // They passed in the control too, so the change cannot be what mended them.

  bool prefers_rocblas() const { return confirmation->conditions.prefers_rocblas; }
  // Whether the variables alone account for every fault.
  bool is_whole() const { return !is_empty_caches && !prefers_rocblas() && uncontrolled.empty(); }
};

// It points into the runs.
struct Review {
  // The first run of the level, or a later one that mends it. Blank where nothing ran.
  const Run* judged = nullptr;
  std::vector<Fault> faults;        // Of that run.
  std::vector<Trial> alternatives;  // The plan's other environments.
  std::vector<Trial> trials;        // Of the search for a cure.
  bool did_not_recur = false;       // The failed cases passed when they ran again with nothing changed.
  std::optional<Cure> cure;
  const Collectives* collectives = nullptr;
  const Soak* soak = nullptr;
};

Review review_runs(const std::vector<Run>& runs, const Tolerances& tolerances);

// How a run did on the cases that it was asked for.
TrialOutcome outcome_of(const Run& run, const Tolerances& tolerances);

}  // namespace rocmcheck
