#include "workloads/data/dataset.h"
#include "workloads/tensors/random.h"

namespace rocmcheck {
namespace {

constexpr size_t kBlock = 4;
constexpr size_t kTrainSamples = 1024;
constexpr size_t kTestSamples = 192;
constexpr size_t kNoise = 52;  // A fifth of the range.

std::string block_pattern(const Sizes& image_sizes, Random& random) {
  const auto side = static_cast<size_t>(image_sizes.back());
  std::string pattern(element_count(image_sizes), '\0');
  for (size_t i = 0; i < pattern.size(); ++i) {
    const size_t corner = i - (i % kBlock) - (i / side % kBlock * side);
    pattern[i] = corner == i ? static_cast<char>(random.below(2) * (256 - kNoise)) : pattern[corner];
  }
  return pattern;
}

Split noisy_samples(const Strings& patterns, size_t count, Random& random) {
  Split split;
  for (size_t sample = 0; sample < count; ++sample) {
    split.labels.push_back(static_cast<uint8_t>(sample % kClasses));
    for (const char level : patterns[split.labels.back()]) {
      split.pixels += static_cast<char>(static_cast<uint8_t>(level) + random.below(kNoise));
    }
  }
  return split;
}

}  // namespace

Dataset synthetic_dataset(const Sizes& image_sizes, uint64_t seed) {
  Random random(seed, "images");
  Strings patterns(kClasses);
  for (auto& pattern : patterns) pattern = block_pattern(image_sizes, random);
  return {"synthetic", image_sizes, noisy_samples(patterns, kTrainSamples, random),
          noisy_samples(patterns, kTestSamples, random)};
}

}  // namespace rocmcheck
