#pragma once

#include "workloads/operators/operator_case.h"
#include "workloads/tensors/random.h"

namespace rocmcheck {

// A tensor in a sweep case, such as index(10)[4,8].t. docs/contributing.md lists the words.
struct InputSpec {
  std::string generator;
  size_t limit = 0;
  Sizes sizes;
  Strings modifiers;
};

// Throws BadInput for an unknown word.
Input generate_input(const InputSpec& spec, DType dtype, Random& random);

// An input whose recipe draws from the range of these values.
Input recorded_input(HostTensor values, bool differentiated);

}  // namespace rocmcheck
