#include "checks/gpu_sheet.h"

#include "base/lists.h"
#include "catalog/known_bugs.h"
#include "catalog/override_ratings.h"
#include "catalog/releases.h"
#include "catalog/targets.h"
#include "checks/windows_advice.h"
#include "fixes/wording.h"

namespace rocmcheck {
namespace {

std::string spell_range(const VersionRange& range) {
  if (range.from && range.before) return text("from {} and before {}", *range.from, *range.before);
  if (range.from) return text("from {}", *range.from);
  return range.before ? text("before {}", *range.before) : "of any version";
}

SheetSection support_of(const TargetInfo& info) {
  const Horizon& horizon = catalog_horizon();
  const auto releases = supporting_releases(info.name);
  SheetSection section{"AMD's support"};
  if (releases.empty()) {
    section.paragraphs = {text("No ROCm up to {} lists it. It can work all the same.", horizon.newest_rocm)};
  } else if (releases.back().holds(horizon.newest_rocm)) {
    section.paragraphs = {text("ROCm {} supports it. The first release to list it was {}.", horizon.newest_rocm,
                               releases.front().from.value_or(Version()))};
  } else {
    section.paragraphs = {text("It was dropped: ROCm {} was the last to list it.", spell_range(releases.back()))};
  }
  if (info.unknown_before)
    section.paragraphs.push_back(text("A ROCm before {} does not know it at all.", *info.unknown_before));
  return section;
}

SheetSection native_builds(GfxTarget target, Shell shell) {
  const bool for_windows = is_of_windows(shell);
  SheetSection section{"PyTorch with native kernels"};
  for (const TorchBuild& build : torch_builds()) {
    if (contains(build.targets, target) && (build.is_also_for_windows || !for_windows))
      section.paragraphs.push_back(text("{}, at {}", build.name_for({target}), build.index));
  }
  const TorchBuild* best = recommended_build({target}, {}, {}, for_windows);
  if (best == nullptr) return {section.heading, {text("None is known. Build one with PYTORCH_ROCM_ARCH={}.", target)}};
  Strings arguments = best->requirements({"torch"}, {target});
  append(arguments, {"--index-url", best->index});
  Advice advice = {InstallPackages{Installer::pip_in_new_venv, "$HOME/rocm-venv", arguments}};
  if (for_windows) advice = new_windows_environment(best->name, arguments);
  section.commands = word_fix(advice, shell).commands;
  return section;
}

// Only a target that builds really hold is worth posing as.
SheetSection override_for(GfxTarget target) {
  std::vector<GfxTarget> common;
  for (const TorchBuild& build : torch_builds()) {
    if (!build.has_device_packages) append(common, build.targets);
  }
  std::erase(common, target);
  const auto rating_of = [&](GfxTarget other) { return rate_override(target, other).rating; };
  const GfxTarget best = std::ranges::min(common, {}, rating_of);
  const OverrideRating rating = rate_override(target, best);
  SheetSection section{"Where a program lacks its kernels"};
  if (!rating.is_sound()) {
    section.paragraphs = {
        "No value of HSA_OVERRIDE_GFX_VERSION is sound. Ollama, llama.cpp and LM Studio can use Vulkan."};
    return section;
  }
  section.paragraphs = {text("It can run the code of {}. This is rated {}.", best, rating)};
  section.commands = {"export HSA_OVERRIDE_GFX_VERSION=" + best.override_value()};
  return section;
}

std::string conditions_of(const KnownBug& bug) {
  Strings conditions;
  const auto add = [&](const std::string& name, const VersionRanges& ranges) {
    if (!ranges.empty()) conditions.push_back(name + " " + join(mapped(ranges, spell_range), " or "));
  };
  add("ROCm", bug.rocm);
  add("PyTorch", bug.torch);
  add("kernel", bug.kernel);
  add("amdgpu-dkms", bug.driver);
  for (const auto& [name, ranges] : bug.packages) add(name, ranges);
  if (bug.check.area() == "wsl") conditions.emplace_back("under WSL");
  return conditions.empty() ? "" : text(" ({})", join(conditions, "; "));
}

SheetSection bugs_of(GfxTarget target, bool on_windows) {
  SheetSection section{"Known bugs of this target"};
  for (const CheckId& check : known_bug_checks()) {
    if ((check.area() == "windows") != on_windows) continue;
    for (const KnownBug& bug : known_bugs(check)) {
      if (matches_any(bug.targets, target.str()))
        section.paragraphs.push_back(text("{}{}. {}", bug.title, conditions_of(bug), bug.fix));
    }
  }
  if (section.paragraphs.empty()) section.paragraphs = {"None."};
  return section;
}

}  // namespace

std::vector<SheetSection> gpu_sheet(GfxTarget target, Shell shell) {
  const TargetInfo* info = find_target(target);
  const std::string as_of = text("This is what was known on {}.", catalog_horizon().date);
  if (info == nullptr) return {{target.str(), {"It is not rated. " + as_of}}};
  const SheetSection heading{text("{}: {}", target, info->products), {as_of}};
  if (!is_of_windows(shell))
    return {heading, support_of(*info), native_builds(target, shell), override_for(target), bugs_of(target, false)};
  const SheetSection no_override{
      "Where a program lacks its kernels",
      {"HSA_OVERRIDE_GFX_VERSION does nothing on Windows. Ollama, llama.cpp and LM Studio can use Vulkan."}};
  return {heading, native_builds(target, shell), no_override, bugs_of(target, true)};
}

}  // namespace rocmcheck
