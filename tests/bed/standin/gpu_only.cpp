// What PyTorch calls only on a GPU, made of what it has for the CPU.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/batch_norm_native.h>
#include <ATen/ops/miopen_batch_norm.h>
#include <ATen/ops/native_batch_norm.h>
#include <ATen/ops/native_batch_norm_backward.h>
#include <torch/library.h>
#include <torch/version.h>

#include "standin.h"

#if TORCH_VERSION_MAJOR >= 2
#include <torch/csrc/distributed/c10d/reducer_timer.hpp>
#endif

namespace standin {
namespace {

std::vector<at::Tensor> gates_of(const c10::IValue& sums, const c10::IValue& bias, int64_t count) {
  const bool has_bias = bias.isTensor() && bias.toTensor().defined();
  return (has_bias ? sums.toTensor().add(bias.toTensor()) : sums.toTensor()).chunk(count, 1);
}

void lstm_cell(const c10::OperatorHandle& /*handle*/, torch::jit::Stack* stack) {
  const auto given = torch::jit::pop(*stack, 5);
  const auto of_input = gates_of(given[0], given[3], 4);
  const auto of_state = gates_of(given[1], given[4], 4);
  const auto gate = [&](size_t i) { return of_input[i].add(of_state[i]); };
  const at::Tensor cell = gate(1).sigmoid().mul(given[2].toTensor()).add(gate(0).sigmoid().mul(gate(2).tanh()));
  const at::Tensor hidden = gate(3).sigmoid().mul(cell.tanh());
  inject_faults({"lstm", hidden.device().index(), {cell}}, {on_host(hidden)});
  torch::jit::push(*stack, hidden, cell, at::Tensor());
}

void gru_cell(const c10::OperatorHandle& /*handle*/, torch::jit::Stack* stack) {
  const auto given = torch::jit::pop(*stack, 5);
  const auto of_input = gates_of(given[0], given[3], 3);
  const auto of_state = gates_of(given[1], given[4], 3);
  const at::Tensor fresh = of_input[2].add(of_input[0].add(of_state[0]).sigmoid().mul(of_state[2])).tanh();
  const at::Tensor hidden = given[2].toTensor().sub(fresh).mul(of_input[1].add(of_state[1]).sigmoid()).add(fresh);
  inject_faults({"gru", hidden.device().index(), {fresh}}, {on_host(hidden)});
  torch::jit::push(*stack, hidden, at::Tensor());
}

void decline(const c10::OperatorHandle& handle, torch::jit::Stack* stack) {
  torch::jit::drop(*stack, handle.schema().arguments().size());
  stack->emplace_back(false);
}

TORCH_LIBRARY_IMPL(aten, AutogradCUDA, library) {
  for (const char* name : {"_use_cudnn_ctc_loss", "_use_miopen_ctc_loss"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<&decline>());
  library.impl("_thnn_fused_lstm_cell", torch::CppFunction::makeFromBoxedFunction<&lstm_cell>());
  library.impl("_thnn_fused_gru_cell", torch::CppFunction::makeFromBoxedFunction<&gru_cell>());
}

#if TORCH_VERSION_MAJOR >= 2
using MaybeTensor = std::optional<at::Tensor>;
using ThreeTensors = std::tuple<at::Tensor, at::Tensor, at::Tensor>;

at::Tensor batch_norm(const at::Tensor& input, const MaybeTensor& weight, const MaybeTensor& bias,
                      const MaybeTensor& mean, const MaybeTensor& variance, bool trains, double momentum,
                      double epsilon, bool may_use_miopen) {
  if (may_use_miopen && weight && bias && input.dim() == 4 && weight->scalar_type() == at::kFloat)
    return std::get<0>(at::miopen_batch_norm(input, *weight, bias, mean, variance, trains, momentum, epsilon));
  return at::native::batch_norm(input, weight, bias, mean, variance, trains, momentum, epsilon, false);
}

ThreeTensors miopen_forward(const at::Tensor& input, const at::Tensor& weight, const MaybeTensor& bias,
                            const MaybeTensor& mean, const MaybeTensor& variance, bool trains, double momentum,
                            double epsilon) {
  return at::native_batch_norm(input, weight, bias, mean, variance, trains, momentum, epsilon);
}

ThreeTensors miopen_backward(const at::Tensor& input, const at::Tensor& upstream, const at::Tensor& weight,
                             const MaybeTensor& mean, const MaybeTensor& variance, const MaybeTensor& saved_mean,
                             const MaybeTensor& saved_spread, double epsilon) {
  return at::native_batch_norm_backward(upstream, input, weight, mean, variance, saved_mean, saved_spread, true,
                                        epsilon, {true, true, true});
}

c10::IValue with_host_tensors(const c10::IValue& value) {
  if (value.isTensor()) return on_host(value.toTensor());
  if (!value.isList()) return value;
  auto list = value.toList().copy();
  for (size_t i = 0; i < list.size(); ++i) list.set(i, with_host_tensors(list.get(i)));
  return list;
}

std::vector<at::Tensor> inputs_of_collective(const c10::OperatorHandle& handle, const torch::jit::Stack& stack) {
  const auto& parameters = handle.schema().arguments();
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name() != "tensors" && !parameters[i].name().starts_with("input")) continue;
    return stack[i].isTensor() ? std::vector{stack[i].toTensor()} : stack[i].toTensorVector();
  }
  return {};
}

// The real gloo works on the device's memory, as RCCL would. A fault spoils what a rank contributes.
void collective(const c10::OperatorHandle& handle, c10::DispatchKeySet /*keys*/, torch::jit::Stack* stack) {
  const std::vector<at::Tensor> inputs = inputs_of_collective(handle, *stack);
  if (!inputs.empty() && !inputs.front().is_cpu()) {
    const std::string name = handle.schema().name().substr(std::string_view("c10d::").size());
    inject_faults(
        {split(name.substr(name.starts_with('_') ? 1 : 0), '_').front(), inputs.front().device().index(), inputs},
        {on_host(inputs.front())});
  }
  for (c10::IValue& value : *stack) value = with_host_tensors(value);
  handle.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

TORCH_LIBRARY_IMPL(aten, AutogradCUDA, library) { library.impl("batch_norm", &batch_norm); }

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("miopen_batch_norm", &miopen_forward);
  library.impl("miopen_batch_norm_backward", &miopen_backward);
}

TORCH_LIBRARY_IMPL(c10d, BackendSelect, library) {
  for (const char* name : {"allreduce_", "broadcast_", "allgather_", "barrier", "_allgather_base_",
                           "_reduce_scatter_base_", "alltoall_base_"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<&collective>());
}
#endif

}  // namespace
}  // namespace standin

#if TORCH_VERSION_MAJOR >= 2
namespace c10d {
// DDP insists on a timer for its device.
struct StandinTimer final : Timer {
  explicit StandinTimer(c10::Device /*device*/) {}
  std::optional<int64_t> measureDifference(Event /*start*/, Event /*end*/) override { return std::nullopt; }
};
C10_REGISTER_TYPED_CLASS(TimerRegistry, c10::kCUDA, StandinTimer)
}  // namespace c10d
#endif
