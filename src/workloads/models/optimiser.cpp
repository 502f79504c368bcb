#include "workloads/models/optimiser.h"

#include <cmath>

namespace rocmcheck {

void Optimiser::step(const Tensors& parameters, const Tensors& gradients) {
  ++steps_;
  states_.resize(parameters.size());
  const size_t state_count = settings_.adam ? 2 : static_cast<size_t>(settings_.momentum > 0);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Tensor& parameter = parameters[i];
    while (states_[i].size() < state_count) {
      states_[i].push_back(parameter->executor->put(HostTensor::zeros(parameter->dtype, parameter->sizes)));
    }
    Tensor gradient = gradients.at(i);
    if (settings_.weight_decay > 0) gradient = call("add.Tensor", {gradient, parameter, settings_.weight_decay});
    if (settings_.adam) {
      adam(parameter, gradient, states_[i]);
    } else {
      sgd(parameter, gradient, states_[i]);
    }
  }
}

void Optimiser::sgd(const Tensor& parameter, const Tensor& gradient, const Tensors& state) const {
  const Tensor direction =
      state.empty() ? gradient : call("add_.Tensor", {call("mul_.Scalar", {state[0], settings_.momentum}), gradient});
  call("add_.Tensor", {parameter, direction, -settings_.rate});
}

void Optimiser::adam(const Tensor& parameter, const Tensor& gradient, const Tensors& state) const {
  constexpr double kMeanDecay = 0.9;
  constexpr double kSquareDecay = 0.999;
  const Tensor mean = call("lerp_.Scalar", {state[0], gradient, 1 - kMeanDecay});
  const Tensor square =
      call("addcmul_", {call("mul_.Scalar", {state[1], kSquareDecay}), gradient, gradient, 1 - kSquareDecay});
  const Tensor spread = call("div_.Scalar", {call("sqrt", {square}), std::sqrt(1 - std::pow(kSquareDecay, steps_))});
  call("addcdiv_",
       {parameter, mean, call("add_.Scalar", {spread, 1e-8}), -settings_.rate / (1 - std::pow(kMeanDecay, steps_))});
}

}  // namespace rocmcheck
