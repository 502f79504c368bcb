#pragma once

#include "model/request.h"
#include "workloads/operators/operator_case.h"

// The cases of configs/operators/.
namespace rocmcheck {

// One case in one dtype, before its inputs are drawn.
struct SweepCase {
  std::string call;
  DType dtype = DType::float32;
  std::string backend;
  bool backward = false;
  bool optional = false;
  std::optional<Moments> draws_from;
  std::string needs;  // A component without whose kernels PyTorch crashes on it.

  std::string label() const;
  OperatorResult blank_result() const;
  // With its largest dimension halved.
  SweepCase shrunk() const;
  // Throws BadInput for a call that cannot be read.
  OperatorCase draw(uint64_t seed) const;
};

// None for a group that has no file.
std::vector<SweepCase> sweep_cases(const std::string& group, Level level);

}  // namespace rocmcheck
