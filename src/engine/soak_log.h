#pragma once

#include <mutex>
#include <stop_token>
#include <vector>

#include "model/soak.h"
#include "os/clock.h"

namespace rocmcheck {

// What the threads of a soak have seen, and when they are to stop. Devices go by their place in the soak.
class SoakLog {
 public:
  explicit SoakLog(std::vector<SoakedDevice> devices);

  // Starts the clock anew.
  void begin();
  double seconds() const;
  Soak snapshot() const;
  std::stop_token stop_token() const { return stop_.get_token(); }

  void spare(size_t device);
  void add(size_t device, const LoadTally& slice);
  void add_unrepeatable(size_t device, Load load);
  void add_sample(size_t device, SoakSample sample);
  void note_temperature(size_t device, std::optional<double> celsius);
  void finish(size_t device);
  // Only the first counts. The time and the temperature are filled in.
  void fail(size_t device, SoakError error);
  // Ends the work on all devices at once.
  void stop(size_t device, SafetyStop reason);

  // The first error on any device.
  std::optional<SoakError> first_error() const;
  std::string progress_line(double total_seconds) const;

 private:
  struct Latest {
    std::optional<double> celsius;
    std::optional<double> gflops;
    double sample_spacing = 0;
  };

  mutable std::mutex mutex_;
  Stopwatch clock_;
  std::stop_source stop_;
  std::vector<SoakedDevice> devices_;
  std::vector<Latest> latest_;
  std::optional<SoakError> first_error_;
};

}  // namespace rocmcheck
