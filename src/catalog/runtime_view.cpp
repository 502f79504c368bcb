#include "catalog/runtime_view.h"

#include <cstdlib>

#include "base/lists.h"
#include "catalog/targets.h"

namespace rocmcheck {
namespace {

bool is_at_least(const Facts& facts, const Version& release) {
  return facts.software.rocm_version().value_or(release) >= release;
}

std::string uuid_of(const Facts& facts, int gpu) { return facts.gpu(gpu).node ? facts.gpu(gpu).node->uuid : ""; }

std::optional<int> nth(const std::vector<int>& offered, long position) {
  if (position < 0 || std::cmp_greater_equal(position, offered.size())) return std::nullopt;
  return offered[static_cast<size_t>(position)];
}

// ROCr trims each entry, reads numbers as C literals, and takes any unique prefix of a UUID.
std::optional<int> rocr_entry(const Facts& facts, const std::vector<int>& offered, const std::string& raw) {
  const std::string entry = lower(trim(raw));
  if (entry.starts_with("gpu-") && entry.size() > 4) {
    const auto matches = filtered(offered, [&](int gpu) { return lower(uuid_of(facts, gpu)).starts_with(entry); });
    return matches.size() == 1 ? std::optional(matches.front()) : std::nullopt;
  }
  char* end = nullptr;
  const long position = std::strtol(entry.c_str(), &end, 0);
  return entry.empty() || *end != '\0' ? std::nullopt : nth(offered, position);
}

// HIP takes plain decimal numbers only, and from 6.2 any part of a UUID.
std::optional<int> hip_entry(const Facts& facts, const std::vector<int>& offered, const std::string& entry) {
  if (has_text(entry, "GPU-") && is_at_least(facts, {6, 2})) {
    const int* gpu = first_where(offered, [&](int index) { return has_text(uuid_of(facts, index), entry); });
    return gpu == nullptr ? std::nullopt : std::optional(*gpu);
  }
  const auto position = parse_number<long>(entry);
  return position && std::to_string(*position) == entry ? nth(offered, *position) : std::nullopt;
}

Filter apply_filter(const Facts& facts, const std::string& variable, const std::string& value,
                    const std::vector<int>& offered) {
  const bool is_rocr = variable == kRocrFilter;
  Filter filter{.variable = variable, .value = value, .offered = offered.size()};
  for (const auto& entry : split(value, ',')) {
    const auto gpu = is_rocr ? rocr_entry(facts, offered, entry) : hip_entry(facts, offered, entry);
    if (!gpu || (is_rocr && contains(filter.kept, *gpu))) {
      filter.stopped_at = entry;
      break;
    }
    add_once(filter.kept, *gpu);
  }
  return filter;
}

std::optional<std::string> hip_filter_variable(const Facts& facts, const Environment& environment) {
  for (const char* variable : {kHipFilter, kCudaFilter}) {
    const auto value = value_of(environment, variable);
    // Older releases take an empty value as no filter; newer ones as no GPU.
    if (value && (!value->empty() || is_at_least(facts, {5, 6}))) return variable;
  }
  return std::nullopt;
}

// libhsakmt skips a node whose render device is absent or forbidden by the cgroup, and fails on any other error.
bool is_reachable(const Facts& facts, const Gpu& gpu) {
  if (facts.system.wsl || facts.image) return true;
  if (!gpu.node || gpu.node->denied) return false;
  return gpu.node->render.access != Access::absent && gpu.node->render.access != Access::not_permitted;
}

void apply_override(const Facts& facts, const Environment& environment, const Gpu& gpu, RuntimeView& view) {
  if (gpu.target) view.targets[gpu.index] = *gpu.target;
  std::string variable = kOverrideVariable;
  if (view.node_numbers.contains(gpu.index) && has_per_node_override(facts)) {
    if (const std::string own = per_node_variable(view.node_numbers.at(gpu.index)); environment.contains(own))
      variable = own;
  }
  if (!environment.contains(variable)) return;
  view.overridden_by[gpu.index] = variable;
  const auto posed = GfxTarget::from_override(environment.at(variable));
  const bool is_zero = posed == GfxTarget{};
  if (!posed || (is_zero && !is_at_least(facts, {6, 3}))) view.overrides_parse = false;
  if (posed && !is_zero) view.targets[gpu.index] = *posed;
}

void add_gpu(const Facts& facts, const Environment& environment, const Gpu& gpu, RuntimeView& view) {
  const bool reachable = is_reachable(facts, gpu);
  if (reachable) {
    view.node_numbers[gpu.index] =
        (gpu.node ? gpu.node->cpu_nodes_before : 1) + static_cast<int>(view.reachable.size());
    view.reachable.push_back(gpu.index);
    if (gpu.node && gpu.node->render.access != Access::granted) view.devices_open = false;
  }
  apply_override(facts, environment, gpu, view);
  const auto target = view.target_of(gpu.index);
  if (!reachable || !target) return;
  // A real GPU that the catalog lacks is merely new. A made-up target is dropped by every runtime.
  const bool is_plausible = target == gpu.target || find_target(*target) != nullptr;
  if (is_plausible && runtime_knows(facts.software.rocm_version(), *target)) view.hsa.push_back(gpu.index);
}

}  // namespace

std::optional<size_t> RuntimeView::hip_index(int gpu) const {
  const auto found = std::ranges::find(hip, gpu);
  return found == hip.end() ? std::nullopt : std::optional<size_t>(found - hip.begin());
}

std::optional<GfxTarget> RuntimeView::target_of(int gpu) const {
  return targets.contains(gpu) ? std::optional(targets.at(gpu)) : std::nullopt;
}

std::string RuntimeView::filter_for(const std::vector<int>& gpus) const {
  const auto listed = filtered(gpus, [&](int gpu) { return contains(hsa, gpu); });
  return join(mapped(listed, [&](int gpu) { return std::ranges::find(hsa, gpu) - hsa.begin(); }), ",");
}

RuntimeView predict_runtime(const Facts& facts, const Environment& environment) {
  RuntimeView view;
  view.devices_open = facts.system.wsl ? facts.system.wsl->has_device : facts.driver.kfd.access == Access::granted;
  for (const Gpu& gpu : facts.gpus) add_gpu(facts, environment, gpu, view);
  // An image's GPUs each stand for another machine, so no number picks among them.
  if (facts.image) {
    view.devices_open = true;
    view.hip = view.hsa;
    return view;
  }
  if (const auto value = value_of(environment, kRocrFilter)) {
    // ROCr filters the nodes first, and only then drops those whose target it does not know.
    const Filter& filter = view.filters.emplace_back(apply_filter(facts, kRocrFilter, *value, view.reachable));
    view.hsa = filtered(filter.kept, [&](int gpu) { return contains(view.hsa, gpu); });
  }
  view.hip = view.hsa;
  if (const auto variable = hip_filter_variable(facts, environment)) {
    view.hip = view.filters.emplace_back(apply_filter(facts, *variable, environment.at(*variable), view.hsa)).kept;
  }
  return view;
}

bool has_per_node_override(const Facts& facts) {
  return !facts.system.wsl && !facts.image && facts.software.rocm_version() >= Version{6, 3};
}

std::string per_node_variable(int node_number) { return text("{}_{}", kOverrideVariable, node_number); }

Environment overrides_in(const Environment& environment) {
  Environment overrides = environment;
  std::erase_if(overrides, [](const auto& entry) { return !entry.first.starts_with(kOverrideVariable); });
  return overrides;
}

std::vector<std::optional<int>> identify_gpus(const Facts& facts, const std::vector<ReportedGpu>& reported,
                                              const std::vector<int>& expected) {
  std::vector<int> unclaimed = expected;
  for (const Gpu& gpu : facts.gpus) add_once(unclaimed, gpu.index);
  return mapped(reported, [&](const ReportedGpu& device) -> std::optional<int> {
    auto candidates = filtered(unclaimed, [&](int index) {
      const auto& pci = facts.gpu(index).pci;
      return device.pci && pci ? pci->slot() == device.pci->slot() : contains(expected, index);
    });
    if (candidates.empty()) return std::nullopt;
    // Some releases give every partition the function 0, so only another number is telling.
    const int function = device.pci ? static_cast<int>(device.pci->function) : 0;
    const int* exact = first_where(candidates, [&](int index) { return facts.gpu(index).partition == function; });
    const int chosen = function != 0 && exact != nullptr ? *exact : candidates.front();
    std::erase(unclaimed, chosen);
    return chosen;
  });
}

}  // namespace rocmcheck
