#include "workloads/models/training.h"

namespace rocmcheck {
namespace {

Tensor mnist_cnn(Network& net, Tensor x) {
  x = relu(net.conv2d(x, {.channels = 32}));
  x = relu(net.conv2d(x, {.channels = 64}));
  x = flatten(max_pool2d(x, 2, 2));
  return net.linear(relu(net.linear(x, 128)), kClasses);
}

Tensor cifar_cnn(Network& net, Tensor x) {
  x = net.dropout(relu(net.conv2d(x, {.channels = 32, .padding = 1})), 0.3);
  x = relu(net.conv2d(x, {.channels = 32, .padding = 1}));
  x = flatten(max_pool2d(x, 2, 2));
  return net.linear(net.dropout(relu(net.linear(x, 512)), 0.5), kClasses);
}

Tensor conv_and_norm(Network& net, const Tensor& x, int64_t channels, int64_t kernel, int64_t stride) {
  return net.batch_norm(net.conv2d(x, {channels, kernel, stride, kernel / 2, false}));
}

Tensor residual_block(Network& net, const Tensor& x, int64_t channels) {
  const int64_t stride = channels == x->sizes[1] ? 1 : 2;
  const Tensor y = conv_and_norm(net, relu(conv_and_norm(net, x, channels, 3, stride)), channels, 3, 1);
  return relu(add(y, stride == 1 ? x : conv_and_norm(net, x, channels, 1, stride)));
}

Tensor resnet18(Network& net, Tensor x) {
  x = max_pool2d(relu(conv_and_norm(net, x, 64, 7, 2)), 3, 2, 1);
  for (const int64_t channels : {64, 64, 128, 128, 256, 256, 512, 512}) x = residual_block(net, x, channels);
  return net.linear(call("mean.dim", {x, Sizes{2, 3}}), kClasses);
}

}  // namespace

void run_linear(Executor& executor, const ModelSettings& settings, ModelRun& run) {
  constexpr size_t kSteps = 500;
  const auto column = [&](int64_t rows, auto value_at) {
    return executor.put(HostTensor::generate(DType::float32, {rows, 1}, value_at));
  };
  const Tensor x = column(6, [](size_t i) { return static_cast<int>(i) - 1; });
  const Tensor y = column(6, [](size_t i) { return (2 * (static_cast<int>(i) - 1)) - 1; });
  Network net(executor, settings.seed);
  train(
      net, {.rate = 0.01}, kSteps, [&] { return call("mse_loss", {net.linear(x, 1), y}); }, executor, settings,
      run.training);
  net.begin_pass(false);
  run.training.prediction = item(net.linear(column(1, [](size_t) { return 10; }), 1));
}

void run_mnist(Executor& executor, const ModelSettings& settings, ModelRun& run) {
  const ClassifierRecipe recipe{.forward = mnist_cnn,
                                .optimiser = {.adam = true, .rate = 0.001},
                                .batch = 64,
                                .synthetic_steps = 10,
                                .real_steps = 100,
                                .mean = 0.1307,
                                .deviation = 0.3081};
  train_classifier(recipe, settings.datasets->mnist, executor, settings, run.training);
}

void run_cifar(Executor& executor, const ModelSettings& settings, ModelRun& run) {
  // At the original rate it learns nothing within a short run, and accuracy would show nothing.
  const ClassifierRecipe recipe{.forward = cifar_cnn,
                                .optimiser = {.rate = settings.epochs > 0 ? 0.001 : 0.01, .momentum = 0.9},
                                .batch = 32,
                                .synthetic_steps = 25,
                                .real_steps = 150};
  train_classifier(recipe, settings.datasets->cifar, executor, settings, run.training);
}

void run_resnet18(Executor& executor, const ModelSettings& settings, ModelRun& run) {
  const ClassifierRecipe recipe{.forward = resnet18,
                                .optimiser = {.adam = true, .rate = 0.001, .weight_decay = 1e-4},
                                .batch = 32,
                                .synthetic_steps = 12,
                                .real_steps = 40};
  train_classifier(recipe, settings.datasets->cifar, executor, settings, run.training);
}

}  // namespace rocmcheck
