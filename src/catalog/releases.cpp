#include "catalog/releases.h"

#include "base/environment.h"
#include "base/lists.h"
#include "catalog/config_file.h"
#include "model/package.h"

namespace rocmcheck {
namespace {

struct Support {
  VersionRange rocm;
  std::vector<GfxTarget> targets;
  std::string source;
  ROCMCHECK_FIELDS(rocm, targets, source)
};

struct Window {
  VersionRange rocm;
  VersionRange driver;
  std::string source;
  ROCMCHECK_FIELDS(rocm, driver, source)
};

struct NeverBuilt {
  std::string source;
  std::map<std::string, Strings> targets;
  ROCMCHECK_FIELDS(source, targets)
};

struct ExtraKernels {
  Strings targets;
  std::string source;
  ROCMCHECK_FIELDS(targets, source)
};

struct Wheel {
  VersionRange torch;
  VersionRange rocm;
  std::vector<GfxTarget> targets;
  std::string source;
  ROCMCHECK_FIELDS(torch, rocm, targets, source)
};

struct ReleasesFile {
  Horizon horizon;
  NeverBuilt never_built;
  ExtraKernels extra_kernels;
  Fallback fallback;
  std::vector<Support> support;
  std::vector<Window> window;
  std::vector<TorchBuild> build;
  std::vector<PackageIndex> index;
  std::vector<Wheel> wheel;
  ROCMCHECK_FIELDS(horizon, never_built, extra_kernels, fallback, support, window, build, index, wheel)
};

const ReleasesFile& releases() { return config_file<ReleasesFile>("releases.toml"); }

}  // namespace

std::optional<bool> is_officially_supported(const Version& rocm, GfxTarget target) {
  const auto* entry = first_where(releases().support, [&](const Support& row) { return row.rocm.holds(rocm); });
  if (entry == nullptr) return std::nullopt;
  return contains(entry->targets, target);
}

std::optional<VersionRange> tested_drivers(const Version& rocm) {
  const auto* entry = first_where(releases().window, [&](const Window& row) { return row.rocm.holds(rocm); });
  if (entry == nullptr) return std::nullopt;
  return entry->driver;
}

std::vector<VersionRange> supporting_releases(GfxTarget target) {
  return mapped(filtered(releases().support, [&](const Support& row) { return contains(row.targets, target); }),
                &Support::rocm);
}

std::string TorchBuild::name_for(const std::vector<GfxTarget>& wanted) const {
  return replace_all(name, "{gfx}", join(wanted, " and "));
}

Strings TorchBuild::requirements(const Strings& packages, const std::vector<GfxTarget>& wanted) const {
  const Strings offered = filtered(packages, [&](const std::string& package) { return !contains(lacks, package); });
  return mapped(offered, [&](const std::string& package) {
    const bool has_extras = has_device_packages && takes_device_extras(package);
    return package + (has_extras ? device_extras(wanted) : "") + value_or_empty(pins, package);
  });
}

const std::vector<TorchBuild>& torch_builds() { return releases().build; }

const TorchBuild* recommended_build(const std::vector<GfxTarget>& targets, const std::optional<Version>& other_than,
                                    const Strings& packages, bool for_windows) {
  const auto suits = [&](const TorchBuild& build) {
    if (for_windows && !build.is_also_for_windows) return false;
    if ((other_than && other_than->series() == build.rocm) || (targets.empty() && build.has_device_packages))
      return false;
    return std::ranges::all_of(targets, [&](GfxTarget target) { return contains(build.targets, target); });
  };
  const TorchBuild* complete = first_where(releases().build, [&](const TorchBuild& build) {
    return suits(build) && std::ranges::none_of(packages, [&](const auto& one) { return contains(build.lacks, one); });
  });
  return complete != nullptr ? complete : first_where(releases().build, suits);
}

bool takes_device_extras(const std::string& package) { return package == "torch" || package == "torchvision"; }

std::string device_extras(const std::vector<GfxTarget>& targets) {
  return text("[{}]", join(mapped(targets, [](GfxTarget target) { return "device-" + target.str(); }), ","));
}

std::optional<PackageIndex> index_of_build(const std::string& torch_version) {
  for (PackageIndex index : releases().index) {
    if (!matches_any(index.versions, torch_version)) continue;
    index.url = replace_all(index.url, "{label}", local_label(torch_version));
    return index;
  }
  return std::nullopt;
}

std::vector<GfxTarget> targets_of_build(const std::string& torch_version) {
  const auto index = index_of_build(torch_version);
  const auto torch = Version::parse(torch_version);
  const auto rocm = Version::parse(replace_all(local_label(torch_version), "rocm", ""));
  if (!index || !index->devices.empty() || has_text(torch_version, "dev") || !torch || !rocm) return {};
  const auto* wheel =
      first_where(releases().wheel, [&](const Wheel& row) { return row.torch.holds(*torch) && row.rocm.holds(*rocm); });
  return wheel == nullptr ? std::vector<GfxTarget>{} : wheel->targets;
}

const Horizon& catalog_horizon() { return releases().horizon; }

const Fallback& debian_fallback() { return releases().fallback; }

bool has_extra_kernels(const std::string& processor) {
  return matches_any(releases().extra_kernels.targets, processor);
}

bool is_never_built_for(const std::string& component, GfxTarget target) {
  const auto& targets = releases().never_built.targets;
  return targets.contains(component) && matches_any(targets.at(component), target.str());
}

}  // namespace rocmcheck
