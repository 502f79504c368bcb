#pragma once

#include "workloads/models/functional.h"
#include "workloads/tensors/random.h"

namespace rocmcheck {

// A model's layers and their weights. A layer gets its weights when it is first used, and finds them again by its
// place in the order of use. Weights and dropout masks come from the host, so that every device gets the same.
class Network {
 public:
  Network(Executor& executor, uint64_t seed) : executor_(&executor), random_(seed, "network") {}

  void begin_pass(bool training);
  const Tensors& parameters() const { return parameters_; }
  Tensors gradients(const Tensor& loss) const { return executor_->gradients_of_loss(loss, leaves_); }

  struct Convolution {
    int64_t channels = 0;
    int64_t kernel = 3;
    int64_t stride = 1;
    int64_t padding = 0;
    bool bias = true;
  };

  Tensor linear(const Tensor& x, int64_t features);
  Tensor conv2d(const Tensor& x, const Convolution& shape);
  // Always by the batch's own statistics.
  Tensor batch_norm(const Tensor& x);
  Tensor dropout(const Tensor& x, double probability);

 private:
  Tensor parameter(const Sizes& sizes, double low, double high);
  // PyTorch's default initialisation.
  Tensor weights(const Sizes& sizes, int64_t fan_in);

  Executor* executor_;
  Random random_;
  bool training_ = false;
  Tensors parameters_;
  Tensors leaves_;
  size_t used_ = 0;
};

}  // namespace rocmcheck
