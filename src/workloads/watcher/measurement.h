#pragma once

#include "model/request.h"
#include "model/results.h"
#include "model/watch.h"

// What the watcher writes about one call, and the result that rocmcheck makes of it.
namespace rocmcheck {

struct Measurement {
  OperatorName operator_;
  std::string label;
  std::vector<std::vector<int64_t>> shapes;
  std::string node;
  std::string place;
  std::string device;
  std::optional<int> rank;

  DType dtype = DType::float32;  // The coarsest among the inputs and this result.
  size_t result = 0;             // Which of the call's results was the worst.
  Symptom symptom = Symptom::none;
  double error = 0;  // This and the next are shares of the largest value.
  double cpu_error = 0;
  double terms = 1;
  double largest = 1;
  double scale = 0;
  uint64_t wrong = 0;
  uint64_t total = 0;
  bool tf32 = false;
  std::string error_message;  // Of a call that the device refused.

  uint64_t call = 1;  // Among those of its kind.
  bool is_random = false;
  bool is_sampled = false;
  std::string recipe;  // JSON, from which the call can be made again.
  std::string saved;   // The file with its tensors.

  // Of a first NaN.
  NanOrigin origin = NanOrigin::program;
  std::string why;

  CallSite site() const { return {label, operator_, place, device, rank, node}; }
  ROCMCHECK_FIELDS(operator_, label, shapes, node, place, device, rank, dtype, result, symptom, error, cpu_error, terms,
                   largest, scale, wrong, total, tf32, error_message, call, is_random, is_sampled, recipe, saved,
                   origin, why)
};

// With its bound, and a reproducer if it lies beyond that.
OperatorResult result_of(const Measurement& measured, const Tolerances& tolerances);

}  // namespace rocmcheck
