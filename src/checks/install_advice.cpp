#include "checks/install_advice.h"

#include "catalog/packages.h"
#include "catalog/releases.h"
#include "checks/advice.h"
#include "checks/installer_advice.h"
#include "checks/program_advice.h"
#include "checks/windows_advice.h"
#include "model/software.h"
#include "predict/coverage.h"

namespace rocmcheck {
namespace {

// Those of all the GPUs under test, where one build has them all.
std::vector<GfxTarget> targets_to_cover(const Context& context, const std::optional<Version>& other_than) {
  std::vector<GfxTarget> own;
  if (const auto target = context.real_target()) own = {*target};
  std::vector<GfxTarget> all = own;
  for (const GpuIndex gpu : context.chosen) {
    if (const auto& target = context.gpu(gpu).target) add_once(all, *target);
  }
  std::ranges::sort(all);
  return recommended_build(all, other_than, {}, context.windows != nullptr) != nullptr ? all : own;
}

// PyTorch, and those of its companions that would not load beside another.
Strings released_together(const Software& software) {
  Strings packages = {"torch"};
  for (const Package& package : software.python ? software.python->packages : std::vector<Package>{}) {
    const PackageTraits& traits = traits_of_package(package.name);
    if (traits.with_torch && traits.importance == Importance::vital) packages.push_back(package.name);
  }
  return packages;
}

// One that would break if PyTorch alone became that build.
const Package* package_that_pins_torch(const Software& software, const TorchBuild& build) {
  if (!software.python) return nullptr;
  const std::string version = trim(build.pins.at("torch"), "=>");
  return first_where(software.python->packages, [&](const Package& package) {
    const Requirement* pin = first_with(package.requirements, &Requirement::package, "torch");
    const PackageTraits& traits = traits_of_package(package.name);
    if (pin == nullptr || traits.with_torch || package.name.starts_with("amd-torch")) return false;
    // A compiled one is tied to the very build, and not only to the release.
    return !pin->allows(version) || (traits.importance == Importance::vital && pin->specifier.starts_with("=="));
  });
}

Advice replace_with_its_pytorch(const Context& context, const Package& package) {
  Advice advice = {
      Manual{text("{} {} is tied to this PyTorch, so do not replace PyTorch alone.", package.name, package.version)}};
  const std::string& how = traits_of_package(package.name).rocm_build;
  const auto target = context.real_target();
  advice.emplace_back(Manual{!how.empty()
                                 ? how
                                 : text("Install a release of it for ROCm{}, with the PyTorch that it asks for.",
                                        target ? " and " + target->str() : "")});
  return advice;
}

// One that states no pin, as vLLM from source does not, and would not load beside another PyTorch all the same.
const Package* package_compiled_for_torch(const Software& software) {
  if (!software.python || !software.has_rocm_torch()) return nullptr;
  return first_where(software.python->packages, [](const Package& package) {
    const PackageTraits& traits = traits_of_package(package.name);
    const bool does_load = package.flavour == Flavour::rocm && !package.torch_symbols;
    return does_load && traits.importance == Importance::vital && !traits.with_torch;
  });
}

// Triton's packages and AMD's device packages fill folders that the new build fills too. An installer that syncs
// removes the old ones by itself.
Advice remove_overlapping(const Context& context) {
  const Python& python = *context.software.python;
  const Strings overlapping = filtered(mapped(python.packages, &Package::name), [](const std::string& name) {
    return traits_of_package(name).module == "triton" || matches_glob("amd-torch*-device-*", name);
  });
  if (overlapping.empty() ||
      !contains(std::array{Owner::pip, Owner::uv, Owner::conda, Owner::pipx}, python.ownership.owner))
    return {};
  return {uninstall_packages(context, overlapping)};
}

// A build for the target that the user's own override gives, where that override is sound.
std::optional<Manual> keep_the_override(const Context& context, GpuIndex gpu) {
  const auto real = context.real_target();
  const auto posed = context.as_given.target_of(gpu);
  if (!real || !posed || real == posed || !rate_override(*real, *posed).is_sound()) return std::nullopt;
  const TorchBuild* build = recommended_build({*posed});
  if (build == nullptr || context.software.stack.ggml) return std::nullopt;
  return Manual{text("Or keep the override, and install {} from {}.", build->name_for({*posed}), build->index)};
}

std::optional<Manual> mention_risky_override(const Context& context, GpuIndex gpu) {
  const auto runnable = runnable_targets(context, context.gpu(gpu));
  if (runnable.empty()) return std::nullopt;
  const auto& [target, rating] = runnable.front();
  if (rating.is_sound() || rating.rating == Rating::harmful) return std::nullopt;
  return Manual{text("Posing as {} is {}. --override risky tries it all the same.", target, rating)};
}

// Where more of the installed PyTorch's build can be had, if pip can add it there.
std::optional<PackageIndex> own_index(const Context& context) {
  const Software& software = context.software;
  if (!software.has_rocm_torch() || !accepts_packages(context)) return std::nullopt;
  return index_of_build(software.torch->version);
}

std::string extras_from(const Context& context, const PackageIndex& index) {
  const auto offered = filtered(targets_to_cover(context, {}),
                                [&](GfxTarget target) { return matches_any(index.devices, target.str()); });
  return offered.empty() ? "" : device_extras(offered);
}

Advice from_own_index(const Context& context, const std::string& why, const Strings& requirements,
                      const PackageIndex& index) {
  Advice advice = {Manual{why}};
  append(advice, install_from_index(context, requirements, index.url));
  return advice;
}

// Pinned, so that pip chooses everything else to fit it.
std::string own_torch(const Context& context, const PackageIndex& index) {
  return text("torch{}=={}", extras_from(context, index), context.software.torch->version);
}

std::optional<Advice> add_device_package(const Context& context) {
  const auto index = own_index(context);
  const auto target = context.real_target();
  if (!index || !target || !matches_any(index->devices, target->str())) return std::nullopt;
  if (context.software.package(text("amd-torch-device-{}", *target)) != nullptr) return std::nullopt;
  Strings wanted = {own_torch(context, *index)};
  if (const Package* vision = context.software.package("torchvision"))
    wanted.push_back(text("torchvision{}=={}", extras_from(context, *index), vision->version));
  return from_own_index(context,
                        text("AMD's PyTorch keeps its kernels in device packages. Add the one for {}.", *target),
                        wanted, *index);
}

Advice from_index_of_torch(const Context& context, const std::string& package, const PackageIndex& index) {
  const auto& last = traits_of_package(package).final_release;
  const Version torch = Version::parse(context.software.torch->version).value_or(Version());
  const bool is_amds = !index.devices.empty();
  if (last && torch.series() > last->version && !is_amds) {
    const std::string requirement = text("{}=={}+cpu", package, last->version);
    Advice advice = {Manual{
        text("Take {} from {}. It is the last release, and suits every later PyTorch.", requirement, last->index)}};
    append(advice, install_alone(context, requirement, last->index));
    return advice;
  }
  const std::string extras = takes_device_extras(package) ? extras_from(context, index) : "";
  return from_own_index(context, text("Replace {} with the ROCm build for this PyTorch.", package),
                        {own_torch(context, index), package + extras}, index);
}

Advice get_pytorch(const Context& context, bool in_place) {
  const Software& software = context.software;
  if (software.stack.ggml) return get_another_program_build(context);
  const auto installed = software.has_rocm_torch() ? software.torch->rocm : std::nullopt;
  const auto targets = targets_to_cover(context, installed);
  const TorchBuild* build =
      recommended_build(targets, installed, released_together(software), context.windows != nullptr);
  if (build == nullptr) {
    return {Manual{text(
        "No other ready-made PyTorch is known to cover {0}. Build one with PYTORCH_ROCM_ARCH={0}, or see whether AMD's "
        "TheRock project has added it.",
        context.real_target().value_or(GfxTarget{}))}};
  }
  if (const Package* pinning = in_place ? package_that_pins_torch(software, *build) : nullptr)
    return replace_with_its_pytorch(context, *pinning);
  Strings requirements = build->requirements(released_together(software), targets);
  if (!in_place || !accepts_packages(context)) {
    append(requirements, {"--index-url", build->index});
    if (context.windows != nullptr) return new_windows_environment(build->name_for(targets), requirements);
    return {Manual{text("In a new virtual environment, install {}. Then activate that.", build->name_for(targets))},
            InstallPackages{Installer::pip_in_new_venv, "$HOME/rocm-venv", requirements}};
  }
  Advice advice = {Manual{text("Install {}.", build->name_for(targets))}};
  if (const Package* compiled = package_compiled_for_torch(software)) {
    advice.emplace_back(Alternative{
        text("{} was compiled for the PyTorch that is there, so it must then be built anew.", compiled->name)});
  }
  append(advice, remove_overlapping(context));
  append(advice, install_from_index(context, requirements, build->index));
  return advice;
}

}  // namespace

Advice install_pytorch(const Context& context) { return get_pytorch(context, true); }

Advice install_pytorch_apart(const Context& context) { return get_pytorch(context, false); }

std::optional<std::string> doubt_about_build(const Context& context) {
  if (!context.software.has_rocm_torch()) return std::nullopt;
  const Torch& torch = *context.software.torch;
  if (matches_any({"*.dev2*", "*rc2*", "*a20??????*"}, torch.version))
    return text("PyTorch {} is a nightly build, so try a released one.", torch.version);
  const TorchBuild* build = recommended_build(targets_to_cover(context, {}), {}, {}, context.windows != nullptr);
  if (build == nullptr || !torch.rocm || torch.rocm->series() >= build->rocm) return std::nullopt;
  return text("This PyTorch is for ROCm {}. Later releases mend many faults, so try one for ROCm {}.", *torch.rocm,
              build->rocm);
}

Advice get_native_code(const Context& context) {
  const auto& torch = context.software.torch;
  Advice advice;
  if (torch && torch->flavour == Flavour::rocm) {
    advice = add_device_package(context).value_or(install_pytorch(context));
  } else if (context.software.stack.ggml) {
    advice = get_another_program_build(context);
  } else {
    advice = {Manual{text("Use a ROCm, or a release of the program that bundles one, that is built for {}.",
                          context.real_target().value_or(GfxTarget{}))}};
  }
  const auto gpu = context.gpu_in_question();
  if (!gpu) return advice;
  if (const auto other_way = keep_the_override(context, *gpu)) advice.emplace_back(*other_way);
  if (const auto risky_way = mention_risky_override(context, *gpu)) advice.emplace_back(*risky_way);
  return advice;
}

Advice get_native_extension(const Context& context, const std::string& package, GfxTarget target) {
  const auto index = own_index(context);
  if (index && takes_device_extras(package) && matches_any(index->devices, target.str()))
    return from_index_of_torch(context, package, *index);
  return {Manual{text("Install a {0} that covers {1}, or build it with PYTORCH_ROCM_ARCH={1}.", package, target)}};
}

Advice reinstall_pytorch(const Context& context) {
  if (context.software.stack.ggml) return get_rocm_back_end(context);
  const auto index = own_index(context);
  if (!index) return install_pytorch(context);
  Advice advice = {Manual{"Install this PyTorch afresh, with all that it brings."}};
  append(advice, reinstall_from_index(context, {own_torch(context, *index)}, index->url));
  return advice;
}

Advice refit_package(const Context& context, const std::string& package) {
  const PackageTraits& traits = traits_of_package(package);
  if (!traits.rocm_build.empty()) return {Manual{traits.rocm_build}};
  if (!traits.with_torch) {
    return {
        Manual{text("Install a {} that is built for this PyTorch, or build it with pip's --no-build-isolation. If "
                    "nothing needs it, uninstall it.",
                    package)}};
  }
  if (const auto index = own_index(context)) return from_index_of_torch(context, package, *index);
  Advice advice = {Manual{text("Take {} from where this PyTorch came from, or replace both:", package)}};
  append(advice, install_pytorch(context));
  return advice;
}

}  // namespace rocmcheck
