#pragma once

#include <map>
#include <string>

#include "model/report.h"

namespace rocmcheck {

struct Timing {
  double seconds = 0;
  std::optional<GpuIndex> gpu;  // The slowest.
  bool is_steady = false;       // Taken over a long time, so that small differences count.
};

struct Problem {
  Status status = Status::warn;
  CheckId check;
  std::vector<GpuIndex> gpus;
  std::string title;
  ROCMCHECK_FIELDS(status, check, gpus, title)
};

// What is compared of one report.
struct Profile {
  std::string name;
  Environment traits;  // Machines with the same traits count as identical.
  std::map<std::string, Timing> timings;
  std::vector<Problem> problems;
  Status verdict = Status::pass;  // An error for a run that was interrupted.
};

Profile profile_of(const Report& report, std::string name);

}  // namespace rocmcheck
