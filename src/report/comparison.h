#pragma once

#include "report/terminal.h"

namespace rocmcheck {

// What is compared of one report.
struct Profile {
  std::string name;
  Environment traits;                     // Machines with the same traits count as identical.
  std::map<std::string, double> seconds;  // Of the work that was timed on a GPU.
};

Profile profile_of(const Report& report, std::string name);

struct Difference {
  std::string key;
  std::optional<std::string> from;
  std::optional<std::string> to;
  ROCMCHECK_FIELDS(key, from, to)
};

struct MachineGroup {
  Strings members;
  std::vector<Difference> differences;  // From the first group.
  ROCMCHECK_FIELDS(members, differences)
};

struct SpeedOutlier {
  std::string member;
  std::string work;
  double seconds = 0;
  double usual_seconds = 0;
  ROCMCHECK_FIELDS(member, work, seconds, usual_seconds)
};

struct FleetComparison {
  std::vector<MachineGroup> groups;  // The largest first; of two reports, the first.
  std::vector<SpeedOutlier> speed;
  ROCMCHECK_FIELDS(groups, speed)
};

FleetComparison compare_profiles(const std::vector<Profile>& profiles);
std::string render_comparison(const FleetComparison& comparison, const TerminalStyle& style);

}  // namespace rocmcheck
