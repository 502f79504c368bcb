#pragma once

#include "workloads/operators/expectation.h"

namespace rocmcheck {

// Fills memory before a second try, so that an output which no kernel wrote stands out. It is a number in every dtype.
constexpr char kSentinelByte = 0x5b;

struct Comparison {
  Grade grade = Grade::right;
  Symptom symptom = Symptom::none;
  double error = 0;
  double tolerance = 0;
  Strings observations;

  bool is_worse_than(const Comparison& other) const;
  void write_to(OperatorResult& result) const;
};

Comparison compare(const HostTensor& actual, const Expected& expected);

// The worst of a pass's results. Indices count as right where they select equal values.
Comparison compare_forward(const Outputs& outputs, const Expectation& expectation);
Comparison compare_backward(const Outputs& outputs, const Expectation& expectation);

// Random numbers have no exact result: their moments are tested, and that each draw is new.
Comparison compare_draws(const HostTensor& draw, const HostTensor* previous, const Moments& distribution);

}  // namespace rocmcheck
