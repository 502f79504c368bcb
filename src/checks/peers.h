#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "checks/context.h"

// The odd one out among equal GPUs.
namespace rocmcheck {

// What should be the same on equal cards, by the name under which people know it.
std::map<std::string, std::string> traits_of_card(const Setup& setup, const Gpu& gpu);

// Where the GPU under judgement went wrong in this check, and most of its equals passed the same cases.
std::optional<Outcome> with_suspect_card(const Context& context, Outcome found);

// A warning, if the GPU under judgement is well below the median of its equals. `speed_of` is in GFLOP/s.
std::optional<Outcome> slower_than_equals(const Context& context, const std::string& work,
                                          const std::function<std::optional<double>(GpuIndex)>& speed_of);

}  // namespace rocmcheck
