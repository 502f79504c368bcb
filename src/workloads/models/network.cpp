#include "workloads/models/network.h"

namespace rocmcheck {

void Network::begin_pass(bool training) {
  training_ = training;
  used_ = 0;
  leaves_.clear();
}

Tensor Network::parameter(const Sizes& sizes, double low, double high) {
  if (used_ == parameters_.size())
    parameters_.push_back(executor_->put(random_.uniform(DType::float32, sizes, low, high)));
  const Tensor& values = parameters_[used_++];
  return training_ ? leaves_.emplace_back(executor_->leaf(values)) : values;
}

Tensor Network::weights(const Sizes& sizes, int64_t fan_in) {
  const double bound = 1 / std::sqrt(static_cast<double>(fan_in));
  return parameter(sizes, -bound, bound);
}

Tensor Network::linear(const Tensor& x, int64_t features) {
  const int64_t fan_in = x->sizes.back();
  const Tensor weight = weights({features, fan_in}, fan_in);
  const Tensor bias = weights({features}, fan_in);
  return call("addmm", {bias, x, transpose(weight, 0, 1)});
}

Tensor Network::conv2d(const Tensor& x, const Convolution& shape) {
  const int64_t fan_in = x->sizes[1] * shape.kernel * shape.kernel;
  const Tensor weight = weights({shape.channels, x->sizes[1], shape.kernel, shape.kernel}, fan_in);
  const Argument bias = shape.bias ? weights({shape.channels}, fan_in) : Argument();
  return call("convolution",
              {x, weight, bias, Sizes(2, shape.stride), Sizes(2, shape.padding), Sizes(2, 1), false, Sizes(2, 0), 1});
}

Tensor Network::batch_norm(const Tensor& x) {
  const Tensor scale = parameter({x->sizes[1]}, 1, 1);
  const Tensor shift = parameter({x->sizes[1]}, 0, 0);
  return call("batch_norm", {x, scale, shift, {}, {}, true, 0.1, 1e-5, true});
}

Tensor Network::dropout(const Tensor& x, double probability) {
  if (!training_) return x;
  const double kept = 1 / (1 - probability);
  // One draw serves eight elements: masks are the largest thing that the host makes in a step.
  uint64_t bits = 0;
  const auto mask = [&](size_t i) {
    bits = i % 8 == 0 ? random_.bits() : bits >> 8U;
    return kept * static_cast<double>(static_cast<double>(bits & 0xffU) >= probability * 256);
  };
  return mul(x, executor_->put(HostTensor::generate(DType::float32, x->sizes, mask)));
}

}  // namespace rocmcheck
