#include "predict/filters.h"

#include <cstdlib>
#include <utility>

#include "base/lists.h"

namespace rocmcheck {
namespace {

using Offer = std::vector<OfferedGpu>;

std::optional<GpuIndex> nth(const Offer& offered, long position) {
  if (position < 0 || std::cmp_greater_equal(position, offered.size())) return std::nullopt;
  return offered[static_cast<size_t>(position)].index;
}

// A GPU whose UUID is not known may have the one that is asked for.
std::optional<GpuIndex> any_unnamed(const Offer& offered, const Filter& so_far) {
  for (const OfferedGpu& gpu : offered) {
    if (!gpu.uuid && !contains(so_far.kept, gpu.index)) return gpu.index;
  }
  return std::nullopt;
}

// ROCr trims each entry, reads numbers as C literals, and takes any unique prefix of a UUID.
std::optional<GpuIndex> rocr_entry(const Offer& offered, const Filter& so_far, const std::string& raw) {
  const std::string entry = lower(trim(raw));
  if (matches_glob("gpu-?*", entry)) {
    const Offer matches =
        filtered(offered, [&](const OfferedGpu& gpu) { return lower(gpu.uuid.value_or("")).starts_with(entry); });
    if (matches.size() == 1) return matches.front().index;
    return any_unnamed(offered, so_far);
  }
  char* end = nullptr;
  const long position = std::strtol(entry.c_str(), &end, 0);
  if (entry.empty() || *end != '\0') return std::nullopt;
  return nth(offered, position);
}

// HIP takes plain decimal numbers only, and from 6.2 any part of a UUID.
std::optional<GpuIndex> hip_entry(const Offer& offered, const Filter& so_far, const std::string& entry,
                                  const Version& rocm) {
  if (has_text(entry, "GPU-") && rocm >= Version{6, 2}) {
    for (const OfferedGpu& gpu : offered) {
      if (has_text(gpu.uuid.value_or(""), entry)) return gpu.index;
    }
    return any_unnamed(offered, so_far);
  }
  const auto position = parse_number<long>(entry);
  if (!position || std::to_string(*position) != entry) return std::nullopt;
  return nth(offered, *position);
}

Filter apply_rocr_filter(const Offer& offered, const std::string& value) {
  Filter filter{.variable = kRocrFilter, .offered = offered.size()};
  for (const auto& entry : split(value, ',')) {
    const auto gpu = rocr_entry(offered, filter, entry);
    if (!gpu || contains(filter.kept, *gpu)) {
      filter.stopped_at = entry;
      break;
    }
    filter.kept.push_back(*gpu);
  }
  return filter;
}

// The first of HIP's two variables that is set decides.
std::optional<Filter> apply_hip_filter(const Offer& offered, const Environment& environment, const Version& rocm) {
  for (const char* variable : {kHipFilter, kCudaFilter}) {
    const auto value = value_of(environment, variable);
    // Older releases take an empty value as no filter; newer ones as no GPU.
    if (!value || (value->empty() && rocm < Version{5, 6})) continue;
    Filter filter{.variable = variable, .offered = offered.size()};
    for (const auto& entry : split(*value, ',')) {
      const auto gpu = hip_entry(offered, filter, entry, rocm);
      if (!gpu) {
        filter.stopped_at = entry;
        break;
      }
      add_once(filter.kept, *gpu);
    }
    return filter;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Filter> Visibility::filters() const {
  std::vector<Filter> applied;
  if (rocr_filter) applied.push_back(*rocr_filter);
  if (hip_filter) applied.push_back(*hip_filter);
  return applied;
}

Visibility apply_filters(const std::vector<OfferedGpu>& offered, const Environment& environment,
                         const std::optional<Version>& rocm) {
  const Version recent{7};
  Visibility visibility;
  Offer in_hsa = offered;
  if (const auto value = value_of(environment, kRocrFilter)) {
    visibility.rocr_filter = apply_rocr_filter(offered, *value);
    in_hsa = mapped(visibility.rocr_filter->kept,
                    [&](GpuIndex gpu) { return *first_with(offered, &OfferedGpu::index, gpu); });
  }
  // ROCr filters the nodes first, and only then drops those whose target it does not know.
  std::erase_if(in_hsa, [](const OfferedGpu& gpu) { return !gpu.is_known_to_runtime; });
  visibility.hsa = mapped(in_hsa, &OfferedGpu::index);
  visibility.hip_filter = apply_hip_filter(in_hsa, environment, rocm.value_or(recent));
  visibility.hip = visibility.hip_filter ? visibility.hip_filter->kept : visibility.hsa;
  return visibility;
}

Visibility apply_filters_to_any_machine(const Environment& environment, const std::optional<Version>& rocm) {
  constexpr int kMostGpus = 256;
  Offer plenty;
  for (int index = 0; index < kMostGpus; ++index) plenty.push_back({GpuIndex(index)});
  return apply_filters(plenty, environment, rocm);
}

Visibility apply_windows_filter(const std::vector<GpuIndex>& gpus, const Environment& environment) {
  Visibility visibility{.hsa = gpus, .hip = gpus};
  const char* variable = environment.contains(kHipFilter) ? kHipFilter : kCudaFilter;
  if (!environment.contains(variable)) return visibility;

  Filter& filter = visibility.hip_filter.emplace(Filter{.variable = variable, .offered = gpus.size()});
  std::vector<GpuIndex> named;
  for (const auto& entry : tokens(environment.at(variable), ",")) {
    const auto position = parse_number<size_t>(entry);
    if (!position || *position >= gpus.size()) {
      filter.stopped_at = entry;
      break;
    }
    named.push_back(gpus[*position]);
  }
  // The list is a set: it changes no GPU's place.
  filter.kept = filtered(gpus, [&](GpuIndex gpu) { return contains(named, gpu); });
  visibility.hip = filter.kept;
  return visibility;
}

}  // namespace rocmcheck
