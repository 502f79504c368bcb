#pragma once

#include <optional>

#include "model/health.h"
#include "model/soak.h"

namespace rocmcheck {

// When a soak must stop for the sake of one card. It is shown each reading in turn.
class SafetyRules {
 public:
  SafetyRules(const Sensors& sensors, ErrorCounters errors)
      : sensors_at_start_(sensors.temperatures.size()), errors_at_start_(std::move(errors)) {}

  std::optional<SafetyStop> see(double seconds, const Sensors& sensors);
  std::optional<SafetyStop> see(double seconds, const ErrorCounters& errors) const;

 private:
  size_t sensors_at_start_;
  ErrorCounters errors_at_start_;
  double last_below_limits_ = 0;
  double last_with_all_sensors_ = 0;
};

}  // namespace rocmcheck
