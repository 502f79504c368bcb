// Every operator runs as its CPU kernel. Half precision is computed in float32 and rounded once, as on a GPU.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include <optional>

#include "standin.h"

namespace standin {
namespace {

bool is_half(at::ScalarType dtype) { return dtype == at::kHalf || dtype == at::kBFloat16; }

bool is_written(const c10::Argument& parameter) {
  return parameter.alias_info() != nullptr && parameter.alias_info()->isWrite();
}

std::vector<at::Tensor> tensors_in(const c10::IValue& value) {
  if (value.isTensorList()) return value.toTensorVector();
  if (value.isTensor() && value.toTensor().defined()) return {value.toTensor()};
  return {};
}

class CpuCall {
 public:
  CpuCall(const c10::OperatorHandle& handle, torch::jit::Stack given) : handle_(handle), given_(std::move(given)) {
    work_.name = handle.schema().name().substr(std::string_view("aten::").size());
    if (work_.name.ends_with('_')) work_.name.pop_back();
  }

  torch::jit::Stack run() {
    const auto& parameters = handle_.schema().arguments();
    torch::jit::Stack stack;
    for (size_t i = 0; i < given_.size(); ++i) stack.push_back(for_cpu(given_[i], parameters[i]));
    check_target();
    const torch::jit::Stack arguments = stack;
    compute_with_variants(work_.name, stack, dtype_.value_or(at::kFloat), [&] { handle_.callBoxed(&stack); });
    std::vector<at::Tensor> written;
    for (size_t i = 0; i < given_.size(); ++i) {
      // A norm updates its statistics, though its schema denies it.
      if (!is_written(parameters[i]) && !parameters[i].name().starts_with("running_")) continue;
      const auto computed = tensors_in(arguments[i]);
      const auto targets = tensors_in(given_[i]);
      for (size_t k = 0; k < targets.size(); ++k) written.push_back(write_back(computed[k], targets[k]));
    }
    std::vector<at::Tensor> results;
    for (size_t i = 0; i < stack.size(); ++i) {
      if (!stack[i].isTensor() || !stack[i].toTensor().defined()) continue;
      stack[i] = is_written(handle_.schema().returns()[i]) ? written.at(i) : place(stack[i].toTensor(), i);
      results.push_back(on_host(stack[i].toTensor()));
    }
    if (stack.empty() && !written.empty()) results = {on_host(written.front())};
    if (work_.name == "native_batch_norm" && !written.empty())
      inject_faults({"running_mean", work_.device, work_.inputs}, {on_host(written.front())});
    inject_faults(work_, results);
    return stack;
  }

 private:
  at::Tensor for_cpu(const at::Tensor& tensor, const c10::Argument& parameter) {
    if (!tensor.defined() || tensor.is_cpu()) return tensor;
    work_.device = tensor.device().index();
    if (!parameter.is_out()) work_.inputs.push_back(tensor);
    if (!dtype_ && tensor.is_floating_point()) dtype_ = tensor.scalar_type();
    const at::ScalarType dtype = is_half(tensor.scalar_type()) ? at::kFloat : tensor.scalar_type();
    // A CPU kernel may resize an output, which borrowed memory does not allow. A reduced loss does so on the way.
    return tensor.numel() == 0 || (parameter.is_out() && work_.name == "mse_loss") ? at::empty(tensor.sizes(), dtype)
                                                                                   : on_host(tensor).to(dtype);
  }

  c10::IValue for_cpu(const c10::IValue& value, const c10::Argument& parameter) {
    if (value.isTensor()) return for_cpu(value.toTensor(), parameter);
    if (parameter.name() == "half_to_float") return false;
    if (parameter.name() == "dtype" && value.isInt()) dtype_ = value.toScalarType();
    if (value.isDevice()) return c10::Device(at::kCPU);
    if (parameter.name() == "dtype" && value.isInt() && is_half(value.toScalarType())) return at::kFloat;
    if (parameter.name() == "input_dtype" && is_half(value.toScalarType())) return at::kFloat;
    if (!value.isList()) return value;
    auto list = value.toList().copy();
    for (size_t i = 0; i < list.size(); ++i) list.set(i, for_cpu(list.get(i), parameter));
    return list;
  }

  void check_target() const {
    static const std::string built_for = setting("STANDIN_TARGETS");
    TORCH_CHECK(built_for.empty() || built_for.find(target_of(work_.device)) != std::string::npos,
                "HIP error: invalid device function");
  }

  static at::Tensor write_back(const at::Tensor& computed, const at::Tensor& target) {
    if (target.sizes() != computed.sizes()) target.resize_(computed.sizes());
    if (computed.numel() > 0 && computed.data_ptr() != target.data_ptr()) on_host(target).copy_(computed);
    return target;
  }

  // A norm keeps its statistics in float32.
  at::Tensor place(const at::Tensor& computed, size_t position) const {
    const bool is_statistic = position > 0 && work_.name.ends_with("_norm");
    const bool narrows = computed.scalar_type() == at::kFloat && is_half(dtype_.value_or(at::kFloat)) && !is_statistic;
    return to_device(computed, {at::kCUDA, work_.device},
                     narrows ? dtype_.value_or(at::kFloat) : computed.scalar_type());
  }

  const c10::OperatorHandle& handle_;
  torch::jit::Stack given_;
  Work work_;
  std::optional<at::ScalarType> dtype_;
};

void run_on_cpu(const c10::OperatorHandle& handle, torch::jit::Stack* stack) {
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  for (auto& result : CpuCall(handle, torch::jit::pop(*stack, handle.schema().arguments().size())).run())
    stack->push_back(std::move(result));
}

TORCH_LIBRARY_IMPL(_, CUDA, library) { library.fallback(torch::CppFunction::makeFromBoxedFunction<&run_on_cpu>()); }

// Their composite kernels choose a back end by device, or loop over a list, and would never reach the fallback.
TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  for (const char* name :
       {"convolution", "convolution_backward", "native_layer_norm", "native_group_norm", "_foreach_add_.List",
        "_foreach_mul_.Scalar", "_foreach_addcmul_.Scalar", "_foreach_addcdiv_.ScalarList"}) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<&run_on_cpu>());
  }
}

}  // namespace
}  // namespace standin
