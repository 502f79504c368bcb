#pragma once

#include <random>

#include "workloads/tensors/host_tensor.h"

namespace rocmcheck {

// Each purpose has a stream of its own, so that selecting other checks changes no numbers.
class Random {
 public:
  Random(uint64_t seed, std::string_view purpose)
      : engine_(seed * 0x9e3779b97f4a7c15U ^ std::hash<std::string_view>()(purpose)) {}

  uint64_t bits() { return engine_(); }
  size_t below(size_t limit) { return engine_() % limit; }
  double uniform(double low = 0, double high = 1) {
    return low + ((high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53);
  }
  double normal() { return normal_(engine_); }

  HostTensor uniform(DType dtype, const Sizes& sizes, double low, double high) {
    return HostTensor::generate(dtype, sizes, [&](size_t) { return uniform(low, high); });
  }
  HostTensor normal(DType dtype, const Sizes& sizes, double deviation = 1) {
    return HostTensor::generate(dtype, sizes, [&](size_t) { return deviation * normal(); });
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace rocmcheck
