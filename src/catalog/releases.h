#pragma once

#include "base/version.h"
#include "model/target.h"

// What each release of ROCm and PyTorch covers, and where to get one. configs/releases.toml explains the fields.
namespace rocmcheck {

struct VersionRange {
  std::optional<Version> from;
  std::optional<Version> before;

  bool holds(const Version& version) const { return (!from || version >= *from) && (!before || version < *before); }
  ROCMCHECK_FIELDS(from, before)
};

struct Horizon {
  std::string date;
  Version newest_rocm;
  ROCMCHECK_FIELDS(date, newest_rocm)
};

struct TorchBuild {
  std::string name;
  Version rocm;
  std::string index;
  std::map<std::string, std::string> pins;
  Strings lacks;
  bool has_device_packages = false;
  bool is_also_for_windows = false;
  std::vector<GfxTarget> targets;
  std::string source;

  std::string name_for(const std::vector<GfxTarget>& wanted) const;
  // What an installer must be asked for, to get those of these packages that it has, with kernels for those targets.
  Strings requirements(const Strings& packages, const std::vector<GfxTarget>& wanted) const;
  ROCMCHECK_FIELDS(name, rocm, index, pins, lacks, has_device_packages, is_also_for_windows, targets, source)
};

struct PackageIndex {
  Strings versions;
  std::string url;
  Strings devices;
  std::string source;
  ROCMCHECK_FIELDS(versions, url, devices, source)
};

struct Relatives {
  Strings code;
  Strings runs_on;
  ROCMCHECK_FIELDS(code, runs_on)
};

struct Fallback {
  std::string package;
  std::string library;
  Version from;
  std::vector<Relatives> relatives;
  std::string source;
  ROCMCHECK_FIELDS(package, library, from, relatives, source)
};

// How far the catalog reaches.
const Horizon& catalog_horizon();

// Each gives nothing for a release that is not rated.
std::optional<bool> is_officially_supported(const Version& rocm, GfxTarget target);
std::optional<VersionRange> tested_drivers(const Version& rocm);

// Oldest first.
std::vector<VersionRange> supporting_releases(GfxTarget target);

const std::vector<TorchBuild>& torch_builds();
// One with native kernels for all of the targets that is not for the ROCm `other_than`, or null. It has all the
// `packages`, where any such build does.
const TorchBuild* recommended_build(const std::vector<GfxTarget>& targets,
                                    const std::optional<Version>& other_than = {}, const Strings& packages = {},
                                    bool for_windows = false);
// Whether AMD's build of it keeps its kernels in device packages.
bool takes_device_extras(const std::string& package);
// "[device-gfx1031,device-gfx1036]"
std::string device_extras(const std::vector<GfxTarget>& targets);
// Where the PyTorch of that version comes from, if its version tells.
std::optional<PackageIndex> index_of_build(const std::string& torch_version);
// Empty unless it is a release from pytorch.org.
std::vector<GfxTarget> targets_of_build(const std::string& torch_version);

bool is_never_built_for(const std::string& component, GfxTarget target);
// Whether PyTorch has kernels for it that it builds for no other.
bool has_extra_kernels(const std::string& processor);
const Fallback& debian_fallback();

}  // namespace rocmcheck
