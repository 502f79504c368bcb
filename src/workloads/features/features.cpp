#include "workloads/features/features.h"

#include "base/embedded.h"
#include "base/json_codec.h"
#include "base/lists.h"
#include "catalog/error_bands.h"
#include "workloads/operators/comparison.h"
#include "workloads/operators/tolerance.h"

namespace rocmcheck {
namespace {

std::string_view features_source() { return embedded_file("src/workloads/features/features.py"); }

// They are a few operators deep, and a compiler may take faster and coarser exponentials.
double tolerance_of_feature(DType dtype) { return std::max(model_tolerance(dtype), 1e-4); }

}  // namespace

std::vector<FeatureCase> features_of(const std::string& group) {
  const OperatorName product("aten::_scaled_mm");
  const OperatorName compile("torch.compile");
  const OperatorName kernel("a Triton kernel");
  // On MI200, the backward products of float16 have the precision of bfloat16.
  const std::vector<FeatureCase> all = {
      {"fp8", "e4m3 by e4m3, scaled by tensor", product, DType::bfloat16, "fp8_by_tensor", "hipblaslt"},
      {"fp8", "e4m3 by e4m3, scaled by row", product, DType::bfloat16, "fp8_by_row", "hipblaslt"},
      {"fp8", "e5m2 by e4m3, scaled by tensor", product, DType::bfloat16, "fp8_mixed", "hipblaslt"},
      {"autocast", "steps under float16 autocast, one of which overflows",
       OperatorName("autocast with a gradient scaler"), DType::bfloat16, "autocast_with_scaler"},
      {"compile", "a compiled block and its gradients in float32", compile, DType::float32, "compiled_float32"},
      {"compile", "a compiled block and its gradients in float16", compile, DType::bfloat16, "compiled_float16"},
      {"triton", "a softmax over rows in float32", kernel, DType::float32, "triton_softmax"},
      {"triton", "a tiled product in float16", kernel, DType::float16, "triton_product"},
      {"graphs", "a captured block, replayed on new inputs", OperatorName("a graph's replay"), DType::float32,
       "graph_replay"},
  };
  return filtered(all, [&](const FeatureCase& feature) { return feature.group == group; });
}

OperatorResult test_feature(Executor& device, const FeatureCase& feature, const Request& request) {
  const Bound bound{tolerance_of_feature(feature.dtype), tolerance_factor(request.tolerances, feature.dtype)};
  const std::string arguments = text("{}, {}, {}", feature.function, dump_json(device.device().str()), request.seed);
  OperatorResult result = feature.blank_result();
  try {
    const Tensors pairs = device.run_script(features_source(), text("run({})", arguments), feature.name.str());
    Comparison worst{.bound = bound};
    for (size_t i = 0; i + 1 < pairs.size(); i += 2) {
      const HostTensor exact = device.get(pairs[i + 1]);
      const double largest = exact.largest_magnitude();
      const Comparison next = compare(device.get(pairs[i]), {exact, largest > 0 ? largest : 1, bound});
      if (next.is_worse_than(worst)) worst = next;
      result.shapes.push_back(exact.sizes);
    }
    worst.write_to(result);
    if (worst.is_within_bound()) return result;
  } catch (const ExecutorFailed& failed) {
    result.mishap = failed.mishap;
  }
  result.reproducer = text("{}\n\nreproduce({}, {:.3g})\n", features_source(), arguments, wrong_above(bound.scaled()));
  return result;
}

}  // namespace rocmcheck
