#pragma once

#include "model/request.h"
#include "workloads/operators/operator_case.h"

namespace rocmcheck {

struct Expected {
  HostTensor values;
  double largest = 1;  // What errors are a share of.
  double tolerance = 0;
};

// A case with its exact results.
struct Expectation {
  OperatorCase operation;
  std::vector<Expected> forward;
  std::vector<Expected> backward;
  std::optional<Mishap> mishap;  // The CPU could not work them out.

  size_t device_bytes() const;
};

// Runs the case on the CPU in float64. A case that has differentiated inputs and no gradient gets a random one.
Expectation work_out(Executor& cpu, OperatorCase operation, const Request& request);

}  // namespace rocmcheck
