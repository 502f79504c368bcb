#include "workloads/operators/generators.h"

#include <cmath>
#include <numeric>

#include "base/lists.h"

namespace rocmcheck {
namespace {

// In a recipe, `shape` is the tensor's.
Input draw(const InputSpec& spec, DType dtype, Random& random) {
  const std::string& name = spec.generator;
  const auto columns = static_cast<size_t>(spec.sizes.empty() ? 1 : spec.sizes.back());
  const auto make = [&](DType type, auto value_at, const std::string& recipe) {
    return Input{HostTensor::generate(type, spec.sizes, value_at), name == "randn" || name == "positive", recipe};
  };
  if (name == "randn") return make(dtype, [&](size_t) { return random.normal(); }, "torch.randn(shape)");
  if (name == "positive")
    return make(dtype, [&](size_t) { return random.uniform(0.5, 1.5); }, "torch.rand(shape) + 0.5");
  if (name == "ones") return make(dtype, [](size_t) { return 1; }, "torch.ones(shape)");
  if (name == "eye") return make(dtype, [&](size_t i) { return i / columns == i % columns; }, "torch.eye(*shape)");
  if (name == "whole")
    return make(dtype, [&](size_t) { return random.below(spec.limit); }, text("torch.randint({}, shape)", spec.limit));
  if (name == "index")
    return make(
        DType::int64, [&](size_t) { return random.below(spec.limit); }, text("torch.randint({}, shape)", spec.limit));
  if (name == "mask") {
    // The first column stays true, since attention over no keys is undefined.
    return make(
        DType::bool_, [&](size_t i) { return i % columns == 0 || random.below(2) == 0; },
        "(torch.rand(shape) < 0.5) | (torch.arange(shape[-1]) == 0)");
  }
  if (name == "padding") {
    // Each batch entry is that much shorter than the last, as the sentences of a batch differ.
    const size_t per_entry = element_count(spec.sizes) / static_cast<size_t>(spec.sizes.front());
    return make(
        dtype, [&](size_t i) { return (i % columns) + (spec.limit * (i / per_entry)) < columns ? 0 : -65280; },
        text("torch.zeros(shape) - 65280 * (torch.arange(shape[-1]) >= shape[-1] - {} * "
             "torch.arange(shape[0]).view(-1, 1, 1, 1))",
             spec.limit));
  }
  if (name == "definite") {
    const auto value_at = [&](size_t i) {
      const double apart = std::abs(static_cast<double>(i / columns % columns) - static_cast<double>(i % columns));
      return apart == 0 ? 3 : 1 / (1 + apart);
    };
    return make(dtype, value_at,
                "1 / (1 + (torch.arange(shape[-1]) - torch.arange(shape[-1])[:, None]).abs().expand(shape)) + 2 * "
                "torch.eye(shape[-1])");
  }
  reject("there is no generator named {}", name);
}

void multiply(Input& input, double factor) {
  for (size_t i = 0, count = input.values.count(); i < count; ++i) input.values.set(i, factor * input.values.at(i));
  input.recipe = text("({}) * {}", input.recipe, factor);
}

Sizes layout(const std::string& modifier, const Sizes& sizes) {
  std::vector<size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  if (modifier == "gapped") return mapped(strides_in_order(sizes, order), [](int64_t stride) { return 2 * stride; });
  if (modifier == "t" && order.size() >= 2) {
    std::swap(order.back(), order[order.size() - 2]);
  } else if (modifier == "channels_last" && order.size() == 4) {
    order = {0, 2, 3, 1};
  } else if (modifier == "heads" && order.size() == 4) {
    order = {0, 2, 1, 3};
  } else {
    reject("there is no modifier named {} for {}", modifier, count_of(sizes.size(), "dimension"));
  }
  return strides_in_order(sizes, order);
}

}  // namespace

Input generate_input(const InputSpec& spec, DType dtype, Random& random) {
  if ((spec.generator == "whole" || spec.generator == "index") && spec.limit == 0)
    reject("{} needs a limit", spec.generator);
  Input input = draw(spec, dtype, random);
  for (const auto& modifier : spec.modifiers) {
    if (const auto fixed = parse_enum<DType>(modifier)) {
      input.values = input.values.as(*fixed);
    } else if (modifier == "large") {
      multiply(input, 32);
    } else if (modifier == "small") {
      multiply(input, 1.0 / 32);
    } else if (modifier == "constant" || modifier == "updated") {
      input.differentiated = false;
    } else {
      input.values.strides = layout(modifier, spec.sizes);
    }
  }
  return input;
}

Input recorded_input(HostTensor values, bool differentiated) {
  // An expanded tensor has strides of 0, and cannot be written to in that layout.
  if (contains(values.strides, 0)) values.strides.clear();
  double low = values.at(0);
  double high = low;
  for (size_t i = 0, count = values.count(); i < count; ++i) {
    low = std::min(low, values.at(i));
    high = std::max(high, values.at(i));
  }
  std::string recipe = is_floating(values.dtype) ? text("torch.empty(shape).uniform_({:g}, {:g})", low, high)
                                                 : text("torch.randint({:.0f}, {:.0f}, shape)", low, high + 1);
  return {std::move(values), differentiated, std::move(recipe)};
}

}  // namespace rocmcheck
