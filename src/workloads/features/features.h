#pragma once

#include <string>
#include <vector>

#include "model/request.h"
#include "model/results.h"
#include "workloads/executors/executor.h"

// What PyTorch offers beyond single operators. features.py runs each, and its results are compared here.
namespace rocmcheck {

struct FeatureCase {
  std::string group;
  std::string label;
  OperatorName name;
  DType dtype = DType::float32;  // The coarsest that it rounds to.
  std::string function;          // Of features.py.
  std::string needs;             // A component without whose kernels PyTorch crashes on it.

  OperatorResult blank_result() const { return {.operator_ = name, .dtype = dtype}; }
};

std::vector<FeatureCase> features_of(const std::string& group);
OperatorResult test_feature(Executor& device, const FeatureCase& feature, const Request& request);

}  // namespace rocmcheck
