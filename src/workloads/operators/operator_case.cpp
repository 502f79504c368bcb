#include "workloads/operators/operator_case.h"

#include "base/lists.h"

namespace rocmcheck {

DType OperatorCase::dtype() const {
  const Input* floating = first_where(inputs, [](const Input& input) { return is_floating(input.values.dtype); });
  return (floating != nullptr ? *floating : inputs.front()).values.dtype;
}

OperatorResult OperatorCase::blank_result(Phase of) const {
  return {.label = label,
          .operator_ = call.aten_name(),
          .phase = of,
          .dtype = name_of(dtype()),
          .shapes = mapped(inputs, [](const Input& input) { return input.values.sizes; })};
}

Outputs evaluate(Executor& executor, const OperatorCase& operation, const Prepare& prepare) {
  const auto upload = [&](const HostTensor& values) {
    return prepare ? prepare(executor.put(values)) : executor.put(values);
  };
  const auto download = [&](const Tensor& tensor) {
    return tensor ? executor.get(tensor) : HostTensor::zeros(DType::float32, {0});
  };
  Outputs outputs;
  try {
    Tensors inputs;
    Tensors leaves;
    for (const Input& input : operation.inputs) {
      inputs.push_back(upload(input.values));
      if (input.differentiated && operation.upstream) inputs.back() = leaves.emplace_back(executor.leaf(inputs.back()));
    }
    const Tensors results = operation.call.name == kRoundTrip ? inputs : executor.call(operation.call, inputs);
    outputs.forward = mapped(results, download);
    if (operation.upstream && operation.upstream->sizes == results.front()->sizes) {
      outputs.backward = mapped(executor.gradients(results.front(), upload(*operation.upstream), leaves), download);
    }
  } catch (const ExecutorFailed& failed) {
    outputs.mishap = failed.mishap;
  }
  return outputs;
}

}  // namespace rocmcheck
