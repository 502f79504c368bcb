#include "workloads/operators/expectation.h"

#include "base/lists.h"
#include "catalog/error_bands.h"
#include "workloads/models/functional.h"
#include "workloads/operators/tolerance.h"
#include "workloads/tensors/random.h"

namespace rocmcheck {
namespace {

constexpr size_t kLargeResult = 1 << 18;

Tensor widened(const Tensor& tensor) { return is_floating(tensor->dtype) ? to(tensor, DType::float64) : tensor; }

Tensor absolute(const Tensor& tensor) {
  return is_floating(tensor->dtype) ? call("abs", {to(tensor, DType::float32)}) : tensor;
}

// Among many elements some are large. A result of a few can be all cancellation, as in a - b.
double scale_of_inputs(const OperatorCase& operation, const HostTensor& result) {
  constexpr size_t kFew = 16;
  double scale = 0;
  for (const Input& input : operation.inputs) scale += result.count() < kFew ? input.values.largest_magnitude() : 0;
  return scale;
}

class Bounds {
 public:
  Bounds(const OperatorCase& operation, const HostTensor& first_result, double factor)
      : operation_(&operation),
        terms_(total_terms(operation, first_result)),
        result_count_(static_cast<double>(first_result.count())),
        factor_(factor) {}

  std::vector<Expected> of(std::vector<HostTensor> exact, const std::vector<HostTensor>& uncancelled,
                           bool backward) const {
    std::vector<Expected> expected;
    for (HostTensor& values : exact) {
      const size_t index = expected.size();
      const double largest = values.largest_magnitude();
      // A bias's gradient sums the incoming gradient and no products.
      const double terms = backward && values.sizes.size() == 1 ? result_count_ : terms_;
      const Conditioning conditioning{
          .dtype = is_floating(values.dtype) ? rounded_to(values) : values.dtype,
          .backward = backward,
          .is_weight_gradient =
              backward && operation_->inputs.size() > 1 && values.sizes == operation_->inputs[1].values.sizes,
          .terms = std::max(1.0, terms / static_cast<double>(std::max<size_t>(values.count(), 1))),
          .largest = largest > 0 ? largest : 1,
          .scale = index < uncancelled.size() ? uncancelled[index].largest_magnitude()
                                              : scale_of_inputs(*operation_, values)};
      const size_t device_bytes = values.count() * element_size(conditioning.dtype);
      // All expectations are kept for the whole run, and float32 is still far finer than these bounds.
      if (values.dtype == DType::float64 && conditioning.dtype < DType::float64 && values.count() > kLargeResult)
        values = values.as(DType::float32);
      expected.push_back({std::move(values),
                          conditioning.largest,
                          {tolerance_of(operation_->call, conditioning), factor_},
                          device_bytes});
    }
    return expected;
  }

 private:
  // The reference is float64 unless the operator itself names a dtype.
  DType rounded_to(const HostTensor& exact) const { return std::min(exact.dtype, operation_->dtype()); }

  const OperatorCase* operation_;
  double terms_;
  double result_count_;
  double factor_;
};

}  // namespace

ResultBytes Expectation::result_bytes() const {
  return {mapped(forward, &Expected::device_bytes), mapped(backward, &Expected::device_bytes)};
}

size_t Expectation::device_bytes() const {
  size_t bytes = 0;
  for (const Input& input : operation.inputs) bytes += input.values.bytes.size() * (input.differentiated ? 2 : 1);
  for (const Expected& result : forward)
    bytes += result.values.count() * element_size(operation.dtype()) * (operation.upstream ? 2 : 1);
  return bytes;
}

Expectation work_out(Executor& cpu, OperatorCase operation, const Request& request) {
  if (operation.draws_from) return {std::move(operation)};
  if (operation.call.name == kRoundTrip) {
    const HostTensor& sent = operation.inputs.front().values;
    Expected same{sent, std::max(sent.largest_magnitude(), 1.0), {}, sent.bytes.size()};
    return {std::move(operation), {std::move(same)}};
  }
  const std::string backend = std::exchange(operation.call.attention_backend, {});
  if (!backend.empty()) operation.call.attention_backend = "math";
  Outputs exact = PlacedCase(cpu, operation, widened).run();
  if (!exact.mishap && operation.has_backward() && !operation.upstream) {
    operation.upstream =
        Random(request.seed, "gradient of " + operation.label).normal(operation.dtype(), exact.forward.front().sizes);
    exact = PlacedCase(cpu, operation, widened).run();
  }
  const Outputs uncancelled =
      !exact.mishap && accumulates(operation.call) ? PlacedCase(cpu, operation, absolute).run() : Outputs{};
  operation.call.attention_backend = backend;
  Expectation expectation{.operation = std::move(operation),
                          .mishap = exact.mishap ? exact.mishap : uncancelled.mishap};
  if (expectation.mishap) return expectation;
  expectation.factor = tolerance_factor(request.tolerances, expectation.operation.dtype());
  const Bounds bounds(expectation.operation, exact.forward.front(), expectation.factor);
  expectation.forward = bounds.of(std::move(exact.forward), uncancelled.forward, false);
  expectation.backward = bounds.of(std::move(exact.backward), uncancelled.backward, true);
  return expectation;
}

}  // namespace rocmcheck
