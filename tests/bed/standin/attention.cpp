// Attention takes the way that it does on a GPU: a back end is chosen, and a fused one is a single operator.

#include <torch/version.h>

#if TORCH_VERSION_MAJOR >= 2
#include <ATen/Context.h>
#include <ATen/ops/_scaled_dot_product_attention_math.h>
#include <ATen/ops/_scaled_dot_product_efficient_attention.h>
#include <ATen/ops/_scaled_dot_product_flash_attention.h>
#include <torch/library.h>

#include <cmath>

#include "standin.h"

namespace standin {
namespace {

constexpr const char* kWork = "scaled_dot_product_attention";

// The arguments of a boxed call, by name.
class Given {
 public:
  Given(const c10::OperatorHandle& handle, torch::jit::Stack& stack)
      : schema_(&handle.schema()), values_(torch::jit::pop(stack, schema_->arguments().size())) {}

  c10::IValue operator[](const char* name) const {
    const auto place = schema_->argumentIndexWithName(name);
    return place ? values_[static_cast<size_t>(*place)] : c10::IValue();
  }
  at::Tensor tensor(const char* name) const { return (*this)[name].toOptional<at::Tensor>().value_or(at::Tensor()); }
  at::Tensor first() const { return values_.front().toTensor(); }
  std::string backend() const { return schema_->name().find("flash") != std::string::npos ? "flash" : "mem_efficient"; }

 private:
  const c10::FunctionSchema* schema_;
  torch::jit::Stack values_;
};

at::Tensor widened(const at::Tensor& tensor) { return on_host(tensor).to(at::kFloat); }

// What both passes of a fused kernel start with.
struct Weights {
  explicit Weights(const Given& given)
      : query(widened(given.tensor("query"))),
        dtype(given.tensor("query").scalar_type()),
        device(given.tensor("query").device()),
        group(query.size(1) / given.tensor("key").size(1)),
        key(widened(given.tensor("key")).repeat_interleave(group, 1)),
        value(widened(given.tensor("value")).repeat_interleave(group, 1)),
        scale(given["scale"].toOptional<double>().value_or(1 / std::sqrt(query.size(-1)))) {
    TORCH_CHECK(given["dropout_p"].toDouble() == 0, "the stand-in's attention has no dropout");
    at::Tensor scores = query.matmul(key.transpose(-1, -2)).mul_(scale);
    if (given["is_causal"].toBool()) scores.masked_fill_(scores.new_ones(scores.sizes(), at::kBool).triu(1), -INFINITY);
    if (const at::Tensor mask = given.tensor("attn_bias"); mask.defined())
      scores.add_(has_fault("first_mask") ? widened(mask).narrow(0, 0, 1) : widened(mask));
    // A row that is masked whole gives zeros.
    probabilities = scores.softmax(-1).masked_fill_(scores.amax(-1, true).eq(-INFINITY), 0);
  }

  // The kernels round to the inputs' dtype between their two products.
  at::Tensor rounded(const at::Tensor& values) const { return values.to(dtype).to(at::kFloat); }
  at::Tensor placed(const at::Tensor& values) const { return to_device(values, device, dtype); }

  at::Tensor query;
  at::ScalarType dtype;
  c10::Device device;
  int64_t group;
  at::Tensor key;
  at::Tensor value;
  double scale;
  at::Tensor probabilities;
};

void fused_forward(const c10::OperatorHandle& handle, torch::jit::Stack* stack) {
  const Given given(handle, *stack);
  const Weights weights(given);
  const at::Tensor result = weights.placed(weights.rounded(weights.probabilities).matmul(weights.value));
  inject_faults({kWork, weights.device.index(), {given.first()}, given.backend()}, {on_host(result)});
  stack->emplace_back(result);
  // The rest is for the backward pass, which here works it out again.
  for (const c10::Argument& other : c10::ArrayRef(handle.schema().returns()).slice(1)) {
    const bool is_tensor = other.type()->kind() == c10::TypeKind::TensorType;
    stack->push_back(is_tensor ? c10::IValue(result.new_empty({0})) : c10::IValue(0));
  }
}

void fused_backward(const c10::OperatorHandle& handle, torch::jit::Stack* stack) {
  const Given given(handle, *stack);
  const Weights weights(given);
  const at::Tensor upstream = widened(given.first());
  const at::Tensor of_weights = upstream.matmul(weights.value.transpose(-1, -2));
  const at::Tensor of_rows = upstream.mul(widened(given.tensor("out"))).sum(-1, true);
  const at::Tensor of_scores = weights.rounded(weights.probabilities.mul(of_weights.sub(of_rows)));
  const auto regrouped = [&](const at::Tensor& gradient) { return gradient.unflatten(1, {-1, weights.group}).sum(2); };

  const at::Tensor of_query = weights.placed(of_scores.matmul(weights.key).mul(weights.scale));
  inject_faults({"scaled_dot_product_attention_backward", weights.device.index(), {given.first()}, given.backend()},
                {on_host(of_query)});
  torch::jit::push(
      *stack, of_query, weights.placed(regrouped(of_scores.transpose(-1, -2).matmul(weights.query).mul(weights.scale))),
      weights.placed(regrouped(weights.rounded(weights.probabilities).transpose(-1, -2).matmul(upstream))));
  if (handle.schema().returns().size() == 4) stack->emplace_back(at::Tensor());
}

std::string choose_backend(const at::Tensor& query, const at::Tensor& key, bool has_mask) {
  const at::Context& context = at::globalContext();
  // On some targets PyTorch offers the fused kernels only on request.
  const bool is_offered =
      setting("STANDIN_EXPERIMENTAL_ATTENTION").empty() || !setting("TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL").empty();
  const bool may_fuse = is_offered && query.dim() == 4 && query.sym_stride(-1) == 1;
  if (may_fuse && context.userEnabledFlashSDP() && query.element_size() == 2 && !has_mask) return "flash";
  if (may_fuse && context.userEnabledMemEfficientSDP() && query.sym_size(1) == key.sym_size(1)) return "mem_efficient";
  if (context.userEnabledMathSDP()) return "math";
  TORCH_CHECK(!context.userEnabledOverrideableSDP(), "Invalid backend");
  TORCH_CHECK(false, "No available kernel. Aborting execution.");
}

at::Tensor attention(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                     const std::optional<at::Tensor>& given_mask, double dropout, bool is_causal,
                     std::optional<double> scale, bool is_grouped) {
  std::optional<at::Tensor> mask = given_mask;
  if (mask && mask->scalar_type() == at::kBool)
    mask = query.new_zeros_symint(mask->sym_sizes()).masked_fill(mask->logical_not(), -INFINITY);
  const std::string backend = choose_backend(query, key, mask.has_value());
  if (backend == "flash")
    return std::get<0>(at::_scaled_dot_product_flash_attention(query, key, value, dropout, is_causal, false, scale));
  if (backend == "mem_efficient") {
    return std::get<0>(
        at::_scaled_dot_product_efficient_attention(query, key, value, mask, true, dropout, is_causal, scale));
  }
  const at::Tensor result = std::get<0>(
      at::_scaled_dot_product_attention_math(query, key, value, mask, dropout, is_causal, {}, scale, is_grouped));
  // torch.compile traces with tensors that have no values.
  if (!result.key_set().has(c10::DispatchKey::Python))
    inject_faults({kWork, query.device().index(), {query}, backend}, {on_host(result)});
  return result;
}

TORCH_LIBRARY_IMPL(aten, AutogradCUDA, library) { library.impl(kWork, &attention); }

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  for (const std::string name : {"_scaled_dot_product_flash_attention", "_scaled_dot_product_efficient_attention"}) {
    library.impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<&fused_forward>());
    library.impl((name + "_backward").c_str(), torch::CppFunction::makeFromBoxedFunction<&fused_backward>());
  }
}

}  // namespace
}  // namespace standin
#endif
