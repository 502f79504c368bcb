// STANDIN_VARIANTS lists, joined by commas, correct ways in which real GPUs differ from the CPU:
//   reorder   sums and products add their terms in another order
//   winograd  convolutions carry an error of up to 1e-5 of their largest value
//   split     a bfloat16 convolution's weight gradient is off by up to 7.6 % of its largest value, as with MIOpen's
//             split sums and multipass Winograd
//   widen     float16 products in a backward pass round their operands to bfloat16, as on MI200
//   flush     float16 subnormals count as zero, as on MI200
//   ties      the last of several equal maxima wins
#include <c10/core/GradMode.h>

#include "standin.h"

namespace standin {
namespace {

bool is_on(const char* variant) {
  static const std::string chosen = setting("STANDIN_VARIANTS");
  return chosen.find(variant) != std::string::npos;
}

void flip(c10::IValue& value, const std::vector<int64_t>& dimensions) { value = value.toTensor().flip(dimensions); }

void reorder(const std::string& name, torch::jit::Stack& stack) {
  if (name == "mm" || name == "bmm" || name == "addmm") {
    const size_t first = name == "addmm" ? 1 : 0;
    flip(stack[first], {-1});
    flip(stack[first + 1], {-2});
  }
  if ((name == "sum" || name == "mean") && stack.size() > 2 && stack[1].isIntList()) {
    auto dimensions = stack[1].toIntVector();
    for (int64_t i = 0; stack[1].toIntList().empty() && i < stack[0].toTensor().dim(); ++i) dimensions.push_back(i);
    flip(stack[0], dimensions);
  }
  if (name == "convolution" && !stack[6].toBool() && stack[8].toInt() == 1) {
    flip(stack[0], {1});
    flip(stack[1], {1});
  }
}

template <class Change>
void for_each_float(torch::jit::Stack& stack, Change change) {
  for (c10::IValue& value : stack) {
    if (value.isTensor() && value.toTensor().defined() && value.toTensor().scalar_type() == at::kFloat) change(value);
  }
}

// From -0.5 to 0.5, and the same for the same values. Drawing it would change the program's random numbers.
at::Tensor noise_for(const at::Tensor& values) {
  return values.to(at::kDouble).abs().add(1e-30).log().mul(1e5).remainder(1).sub(0.5).nan_to_num().to(at::kFloat);
}

at::Tensor flushed(const at::Tensor& tensor) { return tensor.masked_fill(tensor.abs().lt(0x1p-14), 0); }

// Autograd turns gradients off while it runs a backward pass.
bool is_in_backward_pass() { return !c10::GradMode::is_enabled(); }

void last_argmax(torch::jit::Stack& stack, const std::function<void()>& compute) {
  const int64_t dimension = stack[1].toInt();
  const int64_t last = stack[0].toTensor().size(dimension) - 1;
  flip(stack[0], {dimension});
  compute();
  stack[0].toTensor().neg_().add_(last);
}

// Only where the windows tile the image, since mirroring it then leaves them in place.
bool tiles_evenly(const torch::jit::Stack& stack) {
  const at::Tensor& image = stack[0].toTensor();
  return stack[1].toIntVector() == std::vector<int64_t>{2, 2} && image.size(-1) % 2 == 0 && image.size(-2) % 2 == 0;
}

void last_in_window(torch::jit::Stack& stack, const std::function<void()>& compute) {
  const int64_t last = (stack[0].toTensor().size(-1) * stack[0].toTensor().size(-2)) - 1;
  flip(stack[0], {-1, -2});
  compute();
  for (const c10::IValue& result : stack) result.toTensor().copy_(result.toTensor().flip({-1, -2}));
  stack[1].toTensor().neg_().add_(last);
}

}  // namespace

void compute_with_variants(const std::string& name, torch::jit::Stack& stack, at::ScalarType dtype,
                           const std::function<void()>& compute) {
  const bool is_half = dtype == at::kHalf;
  if (is_on("ties") && name == "argmax" && stack[1].isInt()) return last_argmax(stack, compute);
  if (is_on("ties") && name == "max_pool2d_with_indices" && tiles_evenly(stack)) return last_in_window(stack, compute);
  const bool is_convolution = name.starts_with("convolution");
  const bool flushes = is_on("flush") && is_half && (is_convolution || name.ends_with("mm"));
  if (is_on("reorder")) reorder(name, stack);
  const std::vector<size_t> operands = {name == "addmm" ? size_t{2} : size_t{0}, 1};
  if (flushes) {
    for (const size_t operand : operands) stack[operand] = flushed(stack[operand].toTensor());
  }
  if (is_on("widen") && is_half && name.ends_with("mm") && is_in_backward_pass()) {
    for (const size_t operand : operands) stack[operand] = stack[operand].toTensor().to(at::kBFloat16).to(at::kFloat);
  }
  compute();
  if (is_on("split") && dtype == at::kBFloat16 && name == "convolution_backward" && stack[1].toTensor().defined()) {
    const at::Tensor& gradient = stack[1].toTensor();
    gradient.add_(noise_for(gradient).mul_(gradient.abs().max()), 2 * 0.076);
  }
  for_each_float(stack, [&](const c10::IValue& value) {
    const at::Tensor& result = value.toTensor();
    if (flushes) result.copy_(flushed(result));
    if (is_on("winograd") && is_convolution) result.add_(noise_for(result).mul_(result.abs().max()), 2e-5);
  });
}

}  // namespace standin
