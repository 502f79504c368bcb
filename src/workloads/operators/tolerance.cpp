#include "workloads/operators/tolerance.h"

#include <algorithm>
#include <cmath>

#include "catalog/operator_traits.h"

namespace rocmcheck {
namespace {

double unit_roundoff(DType dtype) {
  if (dtype == DType::float16) return 0x1p-11;
  if (dtype == DType::bfloat16) return 0x1p-8;
  return dtype == DType::float32 ? 0x1p-24 : 0x1p-53;
}

double rounding_floor(const Call& call, const Conditioning& result) {
  const std::string name = call.base_name();
  const double amplified = has_trait(call.aten_name(), Trait::amplifies) ? 10 : 1;
  if (result.dtype == DType::float64) return amplified * 1e-12;
  // Winograd's transforms amplify rounding errors.
  if (result.dtype == DType::float32) return name == "convolution" ? 2e-5 : amplified * 1e-5;
  // MIOpen sums a weight's gradient in parts, or through Winograd's transforms, and rounds to bfloat16 in between.
  if (result.dtype == DType::bfloat16 && name == "convolution" && result.is_weight_gradient)
    return 24 * unit_roundoff(result.dtype);
  // On MI200, PyTorch runs float16 backward products at bfloat16's precision, to keep small gradients from flushing.
  // Up to 2.4, math attention is made of such products.
  const bool may_widen = result.backward && (name == "convolution" || call.attention_backend == "math" ||
                                             has_trait(call.aten_name(), Trait::product));
  return (has_trait(call.aten_name(), Trait::rounds_in_steps) ? 6 : 4) *
         unit_roundoff(may_widen ? DType::bfloat16 : result.dtype);
}

}  // namespace

bool accumulates(const Call& call) {
  return has_trait(call.aten_name(), Trait::product) || has_trait(call.aten_name(), Trait::sum);
}

double total_terms(const OperatorCase& operation, const HostTensor& first_result) {
  const std::string name = operation.call.base_name();
  const auto& inputs = operation.inputs;
  size_t terms = first_result.count();
  if (has_trait(operation.call.aten_name(), Trait::product))
    terms *= static_cast<size_t>(inputs[inputs.size() - 2].values.sizes.back());
  if (name == "convolution") terms *= inputs[1].values.count() / static_cast<size_t>(first_result.sizes[1]);
  for (const Input& input : inputs) terms = std::max(terms, input.values.count());
  return static_cast<double>(terms);
}

double tolerance_of(const Call& call, const Conditioning& result) {
  if (!is_floating(result.dtype) || call.name == kRoundTrip) return 0;
  // Half-precision kernels accumulate in float32.
  const double roundoff = unit_roundoff(std::max(result.dtype, DType::float32));
  const double flushed = result.dtype == DType::float16 ? 0x1p-14 : 0x1p-126;
  return rounding_floor(call, result) + (4 * roundoff * std::sqrt(result.terms)) +
         (((4 * roundoff * result.scale) + flushed) / result.largest);
}

double model_tolerance(DType dtype) { return 12 * unit_roundoff(dtype); }

}  // namespace rocmcheck
