#pragma once

#include "base/result.h"
#include "workloads/tensors/host_tensor.h"

namespace rocmcheck {

constexpr size_t kClasses = 10;
inline const Sizes kMnistImage = {1, 28, 28};
inline const Sizes kCifarImage = {3, 32, 32};

struct Split {
  std::string pixels;  // One byte each.
  std::vector<uint8_t> labels;
};

struct Dataset {
  std::string name;
  Sizes image_sizes;
  Split train;
  Split test;

  bool is_synthetic() const { return name == "synthetic"; }
};

struct Datasets {
  Dataset mnist;
  Dataset cifar;
};

// Ten block patterns under noise, which both CNNs learn within a few steps.
Dataset synthetic_dataset(const Sizes& image_sizes, uint64_t seed);

// What `folder` holds, and synthetic data for the rest. It is an error if it is named and holds nothing.
Result<Datasets> load_datasets(const std::string& folder, uint64_t seed);

}  // namespace rocmcheck
