#include "model/health.h"

#include <algorithm>

namespace rocmcheck {

std::optional<double> Sensors::hottest() const {
  if (temperatures.empty()) return std::nullopt;
  return std::ranges::max(temperatures, {}, &Temperature::celsius).celsius;
}

uint64_t ErrorCounters::total(uint64_t ErrorCount::* kind) const {
  uint64_t sum = 0;
  for (const ErrorCount& block : blocks) sum += block.*kind;
  return sum;
}

uint64_t Health::aer_total(uint64_t AerCount::* kind) const {
  uint64_t sum = 0;
  for (const AerCount& count : aer) sum += count.*kind;
  return sum;
}

}  // namespace rocmcheck
