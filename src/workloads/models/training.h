#pragma once

#include "workloads/models/models.h"
#include "workloads/models/network.h"
#include "workloads/models/optimiser.h"

namespace rocmcheck {

using Forward = Tensor (*)(Network&, Tensor);

// Takes `steps` optimiser steps, each on the loss that `next_loss` builds.
void train(Network& network, const OptimiserSettings& optimiser, size_t steps, const std::function<Tensor()>& next_loss,
           Executor& executor, const ModelSettings& settings, Training& training);

struct ClassifierRecipe {
  Forward forward = nullptr;
  OptimiserSettings optimiser;
  size_t batch = 0;
  size_t synthetic_steps = 0;
  size_t real_steps = 0;
  double mean = 0;  // Of pixels in 0..1.
  double deviation = 1;
};

void train_classifier(const ClassifierRecipe& recipe, const Dataset& data, Executor& executor,
                      const ModelSettings& settings, Training& training);

}  // namespace rocmcheck
