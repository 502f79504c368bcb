#include "model/soak.h"

#include <algorithm>

namespace rocmcheck {

uint64_t SoakedDevice::results() const {
  uint64_t sum = 0;
  for (const LoadTally& tally : loads) sum += tally.results;
  return sum;
}

std::optional<double> SoakedDevice::hottest() const {
  if (samples.empty()) return std::nullopt;
  return std::ranges::max(samples, {}, &SoakSample::celsius).celsius;
}

}  // namespace rocmcheck
