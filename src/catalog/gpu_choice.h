#pragma once

#include "catalog/coverage.h"
#include "catalog/runtime_view.h"

// Which GPUs a run is about. All numbers are GPU indices.
namespace rocmcheck {

// Those that the user's programs would see if the override were right, in device order.
std::vector<int> intended_gpus(const Facts& facts, const RuntimeView& as_given);

// The ones named by --gpu, or else the intended ones less an integrated GPU that only stands in a discrete one's way.
// Where no GPU can be seen yet, all of them, so that every other cause is still found.
std::vector<int> chosen_gpus(const Facts& facts, const RuntimeView& as_given);

// Whether programs get other GPUs and not this one, which --gpu can still name.
bool is_filtered_out(const Facts& facts, const RuntimeView& as_given, int gpu);

// The best target that the GPU could run as without risk.
std::optional<Substitute> soundest_target(const Facts& facts, const Gpu& gpu);

// The GPU's number in HIP and PyTorch, as measured or else as predicted.
std::optional<size_t> device_number(const Facts& facts, const RuntimeView& view, int gpu);

}  // namespace rocmcheck
