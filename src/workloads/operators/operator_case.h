#pragma once

#include "model/measurements.h"
#include "workloads/executors/executor.h"

namespace rocmcheck {

// Stands for a copy to the device and back, with no operator in between.
constexpr std::string_view kRoundTrip = "copy_";

struct Input {
  HostTensor values;
  bool differentiated = false;
  std::string recipe;  // A Python expression that makes values of the same kind.
};

struct Moments {
  double mean = 0;
  double deviation = 0;
  ROCMCHECK_FIELDS(mean, deviation)
};

// One operator with all that it is given.
struct OperatorCase {
  std::string label;
  Call call;
  Phase phase = Phase::forward;
  std::vector<Input> inputs;
  std::optional<HostTensor> upstream;  // The gradient that arrives at its first result.
  int repeats = 1;
  bool optional = false;  // A device may refuse it.
  std::optional<Moments> draws_from;

  // That of its first floating input, or else of its first.
  DType dtype() const;
  bool has_backward() const { return std::ranges::any_of(inputs, &Input::differentiated); }
  OperatorResult blank_result(Phase of) const;
};

struct Outputs {
  std::vector<HostTensor> forward;
  std::vector<HostTensor> backward;  // For the differentiated inputs, in order.
  std::optional<Mishap> mishap;      // In the backward pass if `forward` is filled.
};

// Applied to each input once it is on the device.
using Prepare = std::function<Tensor(const Tensor&)>;

Outputs evaluate(Executor& executor, const OperatorCase& operation, const Prepare& prepare = nullptr);

}  // namespace rocmcheck
