#include "workloads/watcher/measurement.h"

#include "base/embedded.h"
#include "base/json_codec.h"
#include "catalog/error_bands.h"
#include "workloads/operators/tolerance.h"

namespace rocmcheck {
namespace {

// The operator of the sweep whose bound holds for this kernel.
Call plain_call_for(const OperatorName& name) {
  std::string plain = trim(replace_all(name.without_prefix(), "_backward", ""), "_");
  for (const char* maker : {"native_", "miopen_", "cudnn_"}) plain = replace_all(plain, maker, "");
  return {has_text(plain, "attention") ? "scaled_dot_product_attention" : plain};
}

Phase phase_of_call(const Measurement& measured) {
  const std::string& name = measured.operator_.str();
  if (!measured.node.empty() || has_text(name, "_backward")) return Phase::backward;
  return name.ends_with('_') ? Phase::update : Phase::forward;
}

double bound_of_call(const Measurement& measured, Phase phase) {
  // A GPU's kernel may be a few times worse than the CPU's, and be healthy.
  constexpr double kCpuErrors = 4;
  const Conditioning conditioning{.dtype = measured.dtype,
                                  .backward = phase == Phase::backward,
                                  .is_weight_gradient = measured.result == 1,
                                  .terms = measured.terms,
                                  .largest = measured.largest,
                                  .scale = measured.scale};
  const double bound =
      tolerance_of(plain_call_for(measured.operator_), conditioning) + (kCpuErrors * measured.cpu_error);
  if (!measured.tf32 || measured.dtype != DType::float32) return bound;
  constexpr double kTf32Roundoff = 0x1p-10;
  return bound + (4 * kTf32Roundoff) + (kTf32Roundoff * measured.scale / measured.largest / std::sqrt(measured.terms));
}

// The watcher's own files, as one script.
std::string reproducer_of(const Measurement& measured, double limit) {
  std::string script = text("# {} goes wrong.\n", measured.operator_);
  for (const char* name : {"recipes", "references", "reproduce"}) {
    const Strings all = split(embedded_file(text("src/workloads/watcher/rocmcheck_watcher/{}.py", name)), '\n');
    for (const auto& line : std::span(all).subspan(1)) {
      if (!line.starts_with("from .")) script += line + "\n";
    }
  }
  return script + text("import json\n\nreproduce(json.loads({}), {}, {:.3g})\n", dump_json(measured.recipe),
                       dump_json(measured.device), limit);
}

Strings observations_of(const Measurement& measured) {
  Strings observations;
  if (measured.wrong > 0) {
    observations.push_back(text("{} of {} out of bounds{}", measured.wrong, count_of(measured.total, "value"),
                                measured.is_sampled ? ", in a sample of its rows" : ""));
  }
  if (measured.is_random) {
    observations.emplace_back("That was with random values. With the program's own, the error did not stand out");
  } else if (measured.call > 1) {
    observations.push_back(text("That was call {} of this kind", measured.call));
  }
  if (!measured.saved.empty())
    observations.push_back(
        text("Its tensors are in {}. The reproducer takes that file as its argument", measured.saved));
  return observations;
}

}  // namespace

OperatorResult result_of(const Measurement& measured, const Tolerances& tolerances) {
  // A crash measures no bound.
  constexpr double kLimitWithoutBound = 0.1;
  OperatorResult result{.operator_ = measured.operator_,
                        .phase = phase_of_call(measured),
                        .dtype = measured.dtype,
                        .shapes = measured.shapes,
                        .error = measured.error};
  if (!measured.error_message.empty()) {
    result.mishap = Mishap{MishapKind::error, measured.operator_.str(), measured.error_message};
    if (!measured.recipe.empty()) result.reproducer = reproducer_of(measured, kLimitWithoutBound);
    return result;
  }
  result.bound = bound_of_call(measured, result.phase);
  if (measured.symptom == Symptom::not_finite || measured.symptom == Symptom::wrong_shape) result.error = INFINITY;
  const double bound = result.bound * tolerance_factor(tolerances, result.dtype);
  if (result.error <= bound) return result;
  result.symptom = measured.symptom;
  result.observations = observations_of(measured);
  result.reproducer = reproducer_of(measured, wrong_above(bound));
  return result;
}

}  // namespace rocmcheck
