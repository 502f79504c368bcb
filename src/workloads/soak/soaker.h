#pragma once

#include <map>
#include <optional>

#include "model/soak.h"
#include "workloads/executors/executor.h"

namespace rocmcheck {

// What a moment of one load gave.
struct SoakSlice {
  LoadTally tally;
  std::optional<SoakFault> fault;
  bool is_unrepeatable = false;
};

// The width of the products, for each dtype that the device has.
using ProductSizes = std::map<Load, int64_t>;

// Puts the loads on one device. Calls throw ExecutorFailed.
class Soaker {
 public:
  Soaker(Command python, TorchDevice device, Seconds limit);

  void wake(uint64_t seed);
  // Notes the size in `sizes`, unless the device lacks that dtype.
  SoakSlice choose_size(Load product);
  // That share of what is free holds patterns from here on.
  void claim_memory(double share);
  // A quarter of a second of it.
  SoakSlice work(Load load);
  SoakSlice read_back_memory();

  bool has(Load load) const;

  ProductSizes sizes;

 private:
  Executor executor_;
  Seconds limit_;
  std::optional<Load> current_;
};

// Which load is due. All devices follow it, and so stay in step.
Load load_due(double seconds, double total_seconds);

}  // namespace rocmcheck
