#pragma once

#include "workloads/operators/operator_case.h"

namespace rocmcheck {

// Turns one step of a model into cases: each distinct operator call with the inputs and the gradient that it got.
class Trace : public CallObserver {
 public:
  explicit Trace(std::string model) : model_(std::move(model)) {}

  void before_call(const Call& call, const Tensors& inputs) override;
  void after_call(const Tensors& results) override;
  void before_backward(const Tensor& loss) override;

  // With their float32 tensors rounded to `dtype`.
  std::vector<OperatorCase> cases(DType dtype) const;

 private:
  std::string model_;
  std::set<std::string> seen_;
  std::vector<OperatorCase> cases_;
  std::optional<OperatorCase> in_flight_;
  std::map<size_t, Tensor> differentiable_results_;  // By case.
};

}  // namespace rocmcheck
