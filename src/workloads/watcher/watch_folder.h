#pragma once

#include "base/environment.h"
#include "os/files.h"
#include "workloads/watcher/measurement.h"

namespace rocmcheck {

struct WatchSettings {
  std::string device = "cuda";
  double until = 0;    // In seconds since 1970. 0 is for ever.
  uint64_t calls = 0;  // For each process. 0 is all.
  std::string save_to;
  std::map<std::string, Strings> traits;
  ROCMCHECK_FIELDS(device, until, calls, save_to, traits)
};

// A temporary folder with the watcher's code, into which each watched process writes what it finds.
class WatchFolder {
 public:
  // Throws BadInput.
  explicit WatchFolder(WatchSettings settings);

  const std::string& path() const { return folder_.path(); }
  // With this folder first on Python's path.
  Environment leading_to_watcher(Environment environment) const;

  // Those that were written since it was last asked.
  std::vector<Measurement> take_measurements();
  // The counts and first NaNs of all processes. Take the measurements first.
  Watch totals() const;
  // The calls that processes were in when they ended. Of most, only the operator is known.
  std::vector<Measurement> left_in_flight() const;

 private:
  Strings files_ending(std::string_view ending) const;

  TemporaryFolder folder_;
  std::map<std::string, size_t> read_bytes_;
  std::vector<FirstNan> nans_;
};

}  // namespace rocmcheck
