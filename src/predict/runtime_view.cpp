#include "predict/runtime_view.h"

#include "base/lists.h"
#include "catalog/targets.h"
#include "model/platform.h"

namespace rocmcheck {
namespace {

bool opens_devices(const Setup& setup) {
  if (setup.driver != nullptr) return setup.driver->kfd.access == Access::granted;
  return setup.wsl == nullptr || setup.wsl->has_device;
}

// libhsakmt skips a node whose render device is absent or forbidden by the cgroup, and fails on any other error.
bool is_reachable(const Setup& setup, const Gpu& gpu) {
  if (gpu.adapter) return gpu.adapter->works();
  if (setup.platform != PlatformKind::linux_) return true;
  if (!gpu.node || gpu.node->denied) return false;
  return gpu.node->render.access != Access::absent && gpu.node->render.access != Access::not_permitted;
}

void add_reachable(const Gpu& gpu, RuntimeView& view) {
  const int cpu_nodes = gpu.node ? gpu.node->cpu_nodes_before : 1;
  view.node_numbers[gpu.index] = NodeNumber(cpu_nodes + std::ssize(view.reachable));
  view.reachable.push_back(gpu.index);
  if (gpu.node && gpu.node->render.access != Access::granted) view.devices_open = false;
}

// A node's own variable goes before the common one.
std::string override_variable_of(const Setup& setup, const Environment& environment, const RuntimeView& view,
                                 GpuIndex gpu) {
  if (!has_per_node_override(setup) || !view.node_numbers.contains(gpu)) return kOverrideVariable;
  const std::string own = per_node_variable(view.node_numbers.at(gpu));
  return environment.contains(own) ? own : kOverrideVariable;
}

void add_target(const Setup& setup, const Environment& environment, const Gpu& gpu, RuntimeView& view) {
  if (gpu.target) view.targets[gpu.index] = *gpu.target;
  const std::string variable = override_variable_of(setup, environment, view, gpu.index);
  if (!environment.contains(variable) || setup.windows != nullptr) return;
  view.overridden_by[gpu.index] = variable;
  const auto posed = GfxTarget::from_override(environment.at(variable));
  const bool is_zero = posed == GfxTarget{};
  // Later releases take 0.0.0 as no override.
  const bool refuses_zero = setup.rocm && *setup.rocm < Version{6, 3};
  if (!posed || (is_zero && refuses_zero)) {
    view.overrides_parse = false;
  } else if (!is_zero) {
    view.targets[gpu.index] = *posed;
  }
}

// Until HIP has been asked, an integrated GPU is taken to come first, as it often does.
void put_in_windows_order(const Setup& setup, std::vector<GpuIndex>& gpus) {
  const auto& listed = setup.windows->hip_order;
  std::ranges::stable_sort(gpus, {}, [&](GpuIndex gpu) -> size_t {
    if (listed) return position_of(*listed, gpu).value_or(listed->size());
    return setup.gpu(gpu).integrated ? 0 : 1;
  });
}

OfferedGpu as_offered(const Setup& setup, const RuntimeView& view, const Gpu& gpu) {
  OfferedGpu offered{.index = gpu.index, .uuid = gpu.node ? gpu.node->uuid : "", .is_known_to_runtime = false};
  const auto target = view.target_of(gpu.index);
  if (!target) return offered;
  // A real GPU that the catalog lacks is merely new. A made-up target is dropped by every runtime.
  const bool is_plausible = target == gpu.target || find_target(*target) != nullptr;
  offered.is_known_to_runtime = is_plausible && runtime_knows(setup.rocm, *target);
  return offered;
}

}  // namespace

std::optional<GfxTarget> RuntimeView::target_of(GpuIndex gpu) const {
  if (!targets.contains(gpu)) return std::nullopt;
  return targets.at(gpu);
}

bool RuntimeView::reads_override(const std::string& variable) const {
  return std::ranges::any_of(overridden_by, [&](const auto& entry) { return entry.second == variable; });
}

RuntimeView predict_runtime(const Setup& setup, const Environment& environment) {
  RuntimeView view;
  view.devices_open = opens_devices(setup);
  for (const Gpu& gpu : setup.gpus) {
    if (is_reachable(setup, gpu)) add_reachable(gpu, view);
    add_target(setup, environment, gpu, view);
  }
  if (setup.windows != nullptr) {
    put_in_windows_order(setup, view.reachable);
    static_cast<Visibility&>(view) = apply_windows_filter(view.reachable, environment);
    view.devices_open = !view.reachable.empty();
    return view;
  }
  const auto offered = mapped(view.reachable, [&](GpuIndex gpu) { return as_offered(setup, view, setup.gpu(gpu)); });
  // An image's GPUs each stand for another machine, so no number picks among them.
  const Environment no_filters;
  const Environment& filters = setup.platform == PlatformKind::image ? no_filters : environment;
  static_cast<Visibility&>(view) = apply_filters(offered, filters, setup.rocm);
  return view;
}

std::string filter_for(const std::vector<GpuIndex>& wanted, const std::vector<GpuIndex>& listed) {
  std::vector<size_t> numbers;
  for (const GpuIndex gpu : wanted) {
    if (const auto number = position_of(listed, gpu)) numbers.push_back(*number);
  }
  return join(numbers, ",");
}

bool has_per_node_override(const Setup& setup) {
  return setup.platform == PlatformKind::linux_ && setup.rocm >= Version{6, 3};
}

std::string per_node_variable(NodeNumber node) { return text("{}_{}", kOverrideVariable, node); }

Environment overrides_in(const Environment& environment) {
  Environment overrides = environment;
  std::erase_if(overrides, [](const auto& entry) { return !entry.first.starts_with(kOverrideVariable); });
  return overrides;
}

EnvironmentChange removal_of_overrides(const Environment& environment) {
  return {.unset = mapped(overrides_in(environment), &Environment::value_type::first)};
}

}  // namespace rocmcheck
