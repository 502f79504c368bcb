#include "engine/what_if.h"

#include "catalog/targets.h"
#include "checks/evaluate.h"

namespace rocmcheck {
namespace {

Gpu gpu_for(const TargetId& id, size_t index) {
  Gpu gpu = imagined_gpu(GfxTarget::parse(id.processor), index);
  gpu.xnack_by_default = id.xnack == Feature::on;
  gpu.node->sramecc = id.sramecc != Feature::off;
  return gpu;
}

Component component_of(const Inventory& file, bool has_torch) {
  const std::string family = library_family(file.path);
  const std::string path = lower(file.path);
  if (family == "libtorch_hip") return {"torch", Role::required};
  for (const char* name : {"hipblaslt", "aotriton", "miopen"}) {
    if (has_text(path, text("/{}", name)) || has_text(lower(family), name)) return {name, Role::speed};
  }
  if (family == "librocblas" || has_text(path, "/rocblas/")) return {"rocblas", Role::required};
  if (matches_any({"librocsolver", "librocsparse", "librocrand"}, family)) return {family.substr(3), Role::feature};
  // PyTorch brings more libraries than it needs on any one GPU.
  if (has_torch) return {};
  return {"programs", Role::required};
}

std::vector<Component> components_among(const std::vector<Inventory>& files) {
  const auto is_torch = [](const Inventory& file) { return library_family(file.path) == "libtorch_hip"; };
  const bool has_torch = std::ranges::any_of(files, is_torch);
  std::vector<Component> components;
  for (const Inventory& file : files) {
    const Component kind = component_of(file, has_torch);
    if (file.format == CodeFormat::none || kind.name.empty()) continue;
    Component* known = first_with(components, &Component::name, kind.name);
    (known != nullptr ? *known : components.emplace_back(kind)).parts.push_back(file);
  }
  return components;
}

}  // namespace

Gpu imagined_gpu(const std::optional<GfxTarget>& target, size_t index) {
  const TargetInfo* info = target ? find_target(*target) : nullptr;
  return {.index = GpuIndex(index),
          .name = info == nullptr ? "AMD GPU" : info->products,
          .target = target,
          .integrated = info != nullptr && info->integrated,
          .node = KfdNode{.number = NodeNumber(index + 1),
                          .cpu_nodes_before = 1,
                          .render = {.access = Access::granted},
                          .reports_cwsr_size = true}};
}

Record with_other_gpus(Record record, const std::vector<TargetId>& targets) {
  record.request.level = Level::passive;
  record.request.gpus.clear();
  record.runs.clear();
  record.runs_of_others.clear();
  Inspection& inspection = record.inspection;
  const bool had_gpus = !inspection.gpus.empty();
  inspection.gpus.clear();
  for (const TargetId& target : targets) inspection.gpus.push_back(gpu_for(target, inspection.gpus.size()));
  // What was logged is about the GPUs that were there.
  for (Application& application : inspection.applications) {
    if (auto& ggml = application.software.stack.ggml) ggml->output.clear();
  }
  if (auto* windows = std::get_if<WindowsPlatform>(&inspection.platform)) {
    windows->system.log.reset();
    windows->hip_order.reset();
  }
  if (auto* native = std::get_if<LinuxPlatform>(&inspection.platform)) {
    native->system.log.reset();
    if (!had_gpus) native->driver = {.loaded = true, .kfd = {.access = Access::granted}};
  }
  return record;
}

std::vector<Finding> judge_files(const std::vector<Inventory>& files, const TargetId& target) {
  Record record = with_other_gpus({}, {target});
  record.inspection.applications.front().software.components = components_among(files);
  const Selection selection{.only = {"kernels.*"}};
  return filtered(evaluate_checks(Context(record), selection).findings, [](const Finding& finding) {
    const bool is_about_code =
        finding.id.area() == "kernels" || (finding.id == "override.needed"_check && finding.status == Status::fail);
    return is_about_code && finding.status != Status::skip;
  });
}

}  // namespace rocmcheck
