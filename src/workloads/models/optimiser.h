#pragma once

#include "workloads/models/functional.h"

namespace rocmcheck {

struct OptimiserSettings {
  bool adam = false;  // Otherwise SGD.
  double rate = 0;
  double momentum = 0;
  double weight_decay = 0;
};

// The in-place operators of torch.optim.SGD and torch.optim.Adam.
class Optimiser {
 public:
  explicit Optimiser(const OptimiserSettings& settings) : settings_(settings) {}

  void step(const Tensors& parameters, const Tensors& gradients);

 private:
  void sgd(const Tensor& parameter, const Tensor& gradient, const Tensors& state) const;
  void adam(const Tensor& parameter, const Tensor& gradient, const Tensors& state) const;

  OptimiserSettings settings_;
  int steps_ = 0;
  std::vector<Tensors> states_;
};

}  // namespace rocmcheck
