#include "predict/coverage.h"

#include "base/lists.h"
#include "catalog/releases.h"
#include "catalog/targets.h"
#include "model/gpu.h"
#include "model/software.h"

namespace rocmcheck {
namespace {

bool features_fit(const TargetId& code, const TargetId& device) {
  const auto fits = [](Feature wanted, Feature actual) { return wanted == Feature::any || wanted == actual; };
  return fits(code.xnack, device.xnack) && fits(code.sramecc, device.sramecc);
}

// AOTriton names families, with x for any digit.
bool names_processor(const std::string& name, const std::string& processor) {
  const bool is_family = matches_glob("gfx*x", name);
  if (!is_family) return name == processor;
  return matches_glob("gfx" + replace_all(name.substr(3), "x", "?"), processor);
}

CoverageState state_of(const Code& code, const LoaderDevice& device) {
  const bool loads_portable_code = device.rocm.value_or(Version{6, 4}) >= Version{6, 4};
  const std::string& processor = code.target.processor;
  if (!unpacks(code, device.rocm)) return CoverageState::missing;
  if (processor == kSpirvProcessor)
    return loads_portable_code && device.translates_spirv ? CoverageState::spirv : CoverageState::missing;
  if (code.version > newest_code_version(device.rocm) || !features_fit(code.target, device.isa)) {
    return CoverageState::missing;
  }
  if (processor == device.generic && loads_portable_code) return CoverageState::generic;
  if (names_processor(processor, device.isa.processor)) return CoverageState::native;
  return contains(device.relatives, processor) ? CoverageState::relative : CoverageState::missing;
}

// The kpack loader settles on the first archive that lists a candidate, and looks no further if a bundle is absent.
Coverage packed_coverage(const Inventory& inventory, const LoaderDevice& device) {
  const TargetId& isa = device.isa;
  for (const std::string& processor : {isa.processor, device.generic}) {
    for (const TargetId& candidate : {TargetId{processor, isa.sramecc, isa.xnack}, TargetId{processor, isa.sramecc},
                                      TargetId{processor, Feature::any, isa.xnack}, TargetId{processor}}) {
      if (const auto* packed = first_with(inventory.packed, &PackedTarget::target, candidate)) {
        return {processor == isa.processor ? CoverageState::native : CoverageState::generic, packed->bundles};
      }
    }
  }
  return {};
}

Coverage bundle_coverage(const Inventory& inventory, const LoaderDevice& device) {
  Coverage coverage{.state = CoverageState::native};
  for (const BundleKind& kind : inventory.kinds) {
    CoverageState best = CoverageState::missing;
    for (const Code& code : kind.codes) best = std::min(best, state_of(code, device));
    if (best == CoverageState::missing) continue;
    coverage.covered += kind.count;
    coverage.state = std::max(coverage.state, best);
  }
  return coverage;
}

// The bundles that PyTorch builds for Instinct GPUs alone. An archive does not say whom its absent bundles are for,
// but comes from the same build as the library.
size_t bundles_for_others(const Inventory& inventory, const LoaderDevice& device, size_t covered) {
  if (!is_torch_library(inventory.path) || covered == 0) return 0;
  if (inventory.format == CodeFormat::kpack_reference) {
    // What another archive has for this processor is meant for it.
    size_t meant = covered;
    for (const TargetTotal& total : inventory.targets) {
      if (total.target.processor == device.isa.processor) meant = std::max(meant, total.bundles);
    }
    return inventory.bundles - std::min(meant, inventory.bundles);
  }
  size_t count = 0;
  for (const BundleKind& kind : inventory.kinds) {
    const auto is_for_another = [&](const Code& code) {
      return code.target.processor != device.isa.processor && has_extra_kernels(code.target.processor);
    };
    if (std::ranges::all_of(kind.codes, is_for_another)) count += kind.count;
  }
  return count;
}

}  // namespace

bool unpacks(const Code& code, const std::optional<Version>& rocm) {
  return code.compression < 3 || !rocm || *rocm >= Version{6, 4};
}

int newest_code_version(const std::optional<Version>& rocm) {
  if (!rocm || *rocm >= Version{7}) return std::numeric_limits<int>::max();
  if (*rocm >= Version{6, 3}) return 6;
  return *rocm >= Version{5, 2} ? 5 : 4;
}

LoaderDevice loader_device(const Setup& setup, const Gpu& gpu, GfxTarget target, const Environment& environment) {
  LoaderDevice device{.isa = {.processor = target.str()}, .rocm = setup.rocm};
  const TargetInfo* info = find_target(target);
  const std::string asked = value_or_empty(environment, "HSA_XNACK");
  const bool xnack = asked == "1" || (asked != "0" && gpu.xnack_by_default.value_or(false));
  if (info == nullptr || info->xnack) device.isa.xnack = xnack ? Feature::on : Feature::off;
  if (info == nullptr || info->sramecc)
    device.isa.sramecc = !gpu.node || gpu.node->sramecc ? Feature::on : Feature::off;
  if (info != nullptr) device.generic = info->generic;
  const Stack& stack = setup.software.stack;
  device.translates_spirv = !stack.comgr_lacks_spirv;
  if (!stack.hip_falls_back) return device;
  for (const Relatives& relatives : debian_fallback().relatives) {
    if (matches_any(relatives.runs_on, target.str())) append(device.relatives, relatives.code);
  }
  return device;
}

Coverage coverage_of(const Inventory& inventory, const LoaderDevice& device) {
  Coverage coverage;
  if (!inventory.error) {
    const bool is_packed = inventory.format == CodeFormat::kpack_reference;
    coverage = is_packed ? packed_coverage(inventory, device) : bundle_coverage(inventory, device);
  }
  if (coverage.covered + bundles_for_others(inventory, device, coverage.covered) < inventory.bundles)
    coverage.state = CoverageState::partial;
  if (coverage.covered == 0) coverage.state = CoverageState::missing;
  coverage.part = &inventory;
  return coverage;
}

Coverage coverage_of(const Component& component, const LoaderDevice& device) {
  const auto parts = mapped(component.parts, [&](const Inventory& part) { return coverage_of(part, device); });
  return std::ranges::max(parts, {}, [](const Coverage& part) { return std::pair(part.state, !part.is_unreadable()); });
}

bool has_code_for(const Setup& setup, const Gpu& gpu, GfxTarget target, const Environment& environment) {
  const LoaderDevice device = loader_device(setup, gpu, target, environment);
  return std::ranges::none_of(setup.components, [&](const Component& component) {
    if (component.role != Role::required) return false;
    const Coverage coverage = coverage_of(component, device);
    return coverage.state == CoverageState::missing && !coverage.is_unreadable();
  });
}

bool can_run_as(const Setup& setup, const Gpu& gpu, GfxTarget target, const Environment& environment) {
  // Nothing makes a GPU pose as another on Windows.
  if (target != gpu.target && (find_target(target) == nullptr || setup.windows != nullptr)) return false;
  return runtime_knows(setup.rocm, target) && has_code_for(setup, gpu, target, environment);
}

bool could_run_as(const Setup& setup, const Gpu& gpu, GfxTarget target) {
  return can_run_as(setup, gpu, target, setup.environment) || can_run_as(setup, gpu, target, {{"HSA_XNACK", "0"}});
}

bool runs_natively(const Setup& setup, const Gpu& gpu) {
  return gpu.target && can_run_as(setup, gpu, *gpu.target, setup.environment);
}

std::vector<Substitute> runnable_targets(const Setup& setup, const Gpu& gpu) {
  if (!gpu.target) return {};
  std::vector<GfxTarget> targets = mapped(known_targets(), &TargetInfo::name);
  add_once(targets, *gpu.target);
  std::vector<Substitute> runnable;
  for (const GfxTarget target : targets) {
    if (target.major == gpu.target->major && could_run_as(setup, gpu, target))
      runnable.push_back({target, rate_override(*gpu.target, target)});
  }
  std::ranges::stable_sort(runnable, {},
                           [](const Substitute& one) { return std::pair(one.rating.rating, one.rating.preference); });
  return runnable;
}

std::optional<Substitute> soundest_target(const Setup& setup, const Gpu& gpu) {
  const auto runnable = runnable_targets(setup, gpu);
  if (runnable.empty() || !runnable.front().rating.is_sound()) return std::nullopt;
  return runnable.front();
}

}  // namespace rocmcheck
