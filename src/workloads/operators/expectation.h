#pragma once

#include "model/request.h"
#include "workloads/operators/operator_case.h"

namespace rocmcheck {

// As a share of the largest value.
struct Bound {
  double of_rounding = 0;
  double factor = 1;  // The policy's.

  double scaled() const { return of_rounding * factor; }
};

struct Expected {
  HostTensor values;
  double largest = 1;  // What errors are a share of.
  Bound bound;
  size_t device_bytes = 0;
};

// A case with its exact results.
struct Expectation {
  OperatorCase operation;
  std::vector<Expected> forward;
  std::vector<Expected> backward;
  std::optional<Mishap> mishap;  // The CPU could not work them out.
  double factor = 1;             // The policy's, on the bounds of this dtype.

  ResultBytes result_bytes() const;
  size_t device_bytes() const;
};

// Runs the case on the CPU in float64. A case that has differentiated inputs and no gradient gets a random one.
Expectation work_out(Executor& cpu, OperatorCase operation, const Request& request);

}  // namespace rocmcheck
