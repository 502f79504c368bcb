#pragma once

#include "model/measurements.h"

// Inline SVG, made from numbers alone. The page's style sheet gives it its colours.
namespace rocmcheck {

// The CPU's curve and the GPU's, step by step. A loss gets a logarithmic axis; a share goes from 0 to 100 %.
std::string curves_svg(const std::vector<double>& on_cpu, const std::vector<double>& on_gpu, bool is_share);

// One mark for each result, placed by its error as a multiple of its bound.
std::string errors_svg(const std::vector<OperatorResult>& results);
// The labels that go above a column of those.
std::string errors_axis_svg();

// Infinite for a crash, or for a wrong result that had to be exact.
double share_of_bound(const OperatorResult& result);

}  // namespace rocmcheck
