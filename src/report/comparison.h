#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/profile.h"

// What differs across a fleet. Its fields are the keys of `compare --format json`.
namespace rocmcheck {

struct Difference {
  std::string key;
  std::optional<std::string> from;
  std::optional<std::string> to;
  ROCMCHECK_FIELDS(key, from, to)
};

struct MachineGroup {
  Strings members;
  std::vector<Difference> differences;  // From the first group.
  Status verdict = Status::pass;
  std::vector<Problem> findings;  // In the words of its first member.
  ROCMCHECK_FIELDS(members, differences, verdict, findings)
};

struct SpeedOutlier {
  std::string member;
  std::string work;
  double seconds = 0;
  double usual_seconds = 0;
  std::optional<GpuIndex> gpu;
  ROCMCHECK_FIELDS(member, work, seconds, usual_seconds, gpu)
};

struct UnreadableFile {
  std::string path;
  std::string error;
  ROCMCHECK_FIELDS(path, error)
};

struct FleetComparison {
  std::vector<MachineGroup> groups;  // The largest first; of two reports, the first.
  std::vector<SpeedOutlier> speed;
  std::vector<UnreadableFile> unreadable;
  // It fails for a machine that fails or that left no whole report, and warns for any difference.
  Status verdict = Status::pass;
  ROCMCHECK_FIELDS(groups, speed, unreadable, verdict)
};

FleetComparison compare_profiles(const std::vector<Profile>& profiles, std::vector<UnreadableFile> unreadable);

}  // namespace rocmcheck
