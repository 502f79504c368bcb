#include "workloads/models/training.h"

#include <numeric>

namespace rocmcheck {
namespace {

struct Batch {
  HostTensor images;
  HostTensor labels;
};

Batch make_batch(const ClassifierRecipe& recipe, const Dataset& data, const Split& split,
                 std::span<const size_t> samples) {
  const size_t pixels = element_count(data.image_sizes);
  Sizes sizes = data.image_sizes;
  sizes.insert(sizes.begin(), std::ssize(samples));
  const auto pixel = [&](size_t i) {
    const auto level = static_cast<uint8_t>(split.pixels[(samples[i / pixels] * pixels) + (i % pixels)]);
    return ((level / 255.0) - recipe.mean) / recipe.deviation;
  };
  return {
      HostTensor::generate(DType::float32, sizes, pixel),
      HostTensor::generate(DType::int64, {std::ssize(samples)}, [&](size_t i) { return split.labels[samples[i]]; })};
}

std::vector<size_t> all_samples(const Split& split) {
  std::vector<size_t> samples(split.labels.size());
  std::iota(samples.begin(), samples.end(), 0);
  return samples;
}

struct Score {
  double counted = 0;
  double recounted = 0;
  double tied = 0;
};

void recount(const HostTensor& logits, const HostTensor& labels, Score& score) {
  for (size_t sample = 0; sample < labels.count(); ++sample) {
    std::array<double, kClasses> row{};
    for (size_t i = 0; i < kClasses; ++i) row[i] = logits.at((sample * kClasses) + i);
    const auto* const best = std::ranges::max_element(row);
    // Which class wins among equal or NaN logits is up to the kernel.
    if (std::ranges::count_if(row, [&](double logit) { return !(logit < *best); }) > 1) ++score.tied;
    if (static_cast<double>(best - row.data()) == labels.at(sample)) ++score.recounted;
  }
}

size_t test_sample_count(const ClassifierRecipe& recipe, const Dataset& data, const ModelSettings& settings) {
  constexpr size_t kRealSamples = 1024;
  if (settings.observer != nullptr) return recipe.batch;
  return settings.epochs > 0 ? data.test.labels.size() : kRealSamples;
}

void evaluate(const ClassifierRecipe& recipe, const Dataset& data, Network& network, Executor& executor,
              const ModelSettings& settings, Training& training) {
  // Whole batches of the training size only: another shape would mean compiling again.
  const size_t batch_size = std::min(recipe.batch, data.test.labels.size());
  const size_t total =
      std::min(test_sample_count(recipe, data, settings), data.test.labels.size()) / batch_size * batch_size;
  const auto samples = all_samples(data.test);
  Score score;
  for (size_t first = 0; first < total; first += batch_size) {
    const Batch batch = make_batch(recipe, data, data.test, std::span(samples).subspan(first, batch_size));
    network.begin_pass(false);
    const Tensor logits = recipe.forward(network, executor.put(batch.images));
    const Tensor hits = call("eq.Tensor", {call("argmax", {logits, 1}), executor.put(batch.labels)});
    score.counted += item(call("sum", {to(hits, DType::float32)}));
    recount(to_host(logits), batch.labels, score);
  }
  training.accuracy = score.counted / static_cast<double>(total);
  training.recounted_accuracy = score.recounted / static_cast<double>(total);
  training.tied_share = score.tied / static_cast<double>(total);
}

}  // namespace

void train(Network& network, const OptimiserSettings& optimiser, size_t steps, const std::function<Tensor()>& next_loss,
           Executor& executor, const ModelSettings& settings, Training& training) {
  // A trace takes the second step, because in the first the optimiser's state is all zeros.
  constexpr size_t kTracedSteps = 2;
  Optimiser updates(optimiser);
  for (size_t step = 1; step <= (settings.observer != nullptr ? kTracedSteps : steps); ++step) {
    if (step == kTracedSteps) executor.observe(settings.observer);
    network.begin_pass(true);
    const Tensor loss = next_loss();
    training.loss.push_back(item(loss));
    updates.step(network.parameters(), network.gradients(loss));
  }
}

void train_classifier(const ClassifierRecipe& recipe, const Dataset& data, Executor& executor,
                      const ModelSettings& settings, Training& training) {
  Network network(executor, settings.seed);
  std::mt19937_64 shuffler(settings.seed);
  auto order = all_samples(data.train);
  const size_t batch_size = std::min(recipe.batch, order.size());
  const size_t batches = order.size() / batch_size;
  const size_t short_run = data.is_synthetic() ? recipe.synthetic_steps : recipe.real_steps;
  const auto next_loss = [&] {
    const size_t position = training.loss.size() % batches;
    if (position == 0) std::ranges::shuffle(order, shuffler);
    const Batch batch =
        make_batch(recipe, data, data.train, std::span(order).subspan(position * batch_size, batch_size));
    const Tensor logits = recipe.forward(network, executor.put(batch.images));
    Score score;
    recount(to_host(logits), batch.labels, score);
    training.batch_accuracy.push_back(score.recounted / static_cast<double>(batch_size));
    return cross_entropy(logits, executor.put(batch.labels));
  };
  const size_t steps = settings.epochs > 0 ? batches * static_cast<size_t>(settings.epochs) : short_run;
  train(network, recipe.optimiser, steps, next_loss, executor, settings, training);
  evaluate(recipe, data, network, executor, settings, training);
}

}  // namespace rocmcheck
