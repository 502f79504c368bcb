#include "probes/extensions.h"

#include "base/lists.h"
#include "catalog/known_bugs.h"
#include "catalog/packages.h"
#include "formats/any_library.h"
#include "formats/elf_symbols.h"
#include "kernels/scan_file.h"
#include "probes/bitsandbytes.h"
#include "probes/distributions.h"

namespace rocmcheck {
namespace {

const Strings kRocmPackages = {"torch", "amdsmi", "rocm*", "amd-torch*", "torch-directml", "cupy*", "tensorflow-rocm"};
const Strings kHipLibraries = {"libamdhip64", "libtorch_hip", "libc10_hip", "libhipblas*", "librocblas"};
const Strings kCudaLibraries = {"libcudart*", "libcuda",        "libcublas*", "libcusparse*",
                                "libnvrtc*",  "libtorch_cuda*", "libc10_cuda"};

struct Linked {
  std::string path;
  Strings needed;

  Strings needs_among(const Strings& families) const {
    return filtered(needed, [&](const std::string& name) { return matches_any(families, library_family(name)); });
  }
  bool links_hip() const { return !needs_among(kHipLibraries).empty(); }
  bool links_cuda() const { return !needs_among(kCudaLibraries).empty(); }
  bool links_torch() const { return std::ranges::any_of(needed, is_torch_library); }
};

template <class Read>
auto reading_library(const Host& host, const std::string& path, Read read) {
  return parsing(path, [&] { return read(Bytes(or_reject(host.open(path)))); });
}

// Notes the choice in the package, and leaves out the libraries for other releases of ROCm.
Strings without_other_variants(const Host& host, Strings libraries, const Torch& torch, const Environment& environment,
                               Package& package) {
  const std::string* any = first_where(libraries, is_bitsandbytes_variant);
  if (any == nullptr || !torch.hip) return libraries;
  const std::string folder = parent_of(*any);
  const VariantChoice choice = choose_bitsandbytes_variant(host, folder, package, *torch.hip, environment);
  package.variant = choice;
  std::erase_if(libraries, is_bitsandbytes_variant);
  if (contains(choice.present, choice.wanted)) libraries.push_back(path_in(folder, choice.wanted));
  return libraries;
}

// Such as python3.11/site-packages/ops/_C.cpython-310-x86_64-linux-gnu.so, which an earlier build left behind.
bool is_for_another_python(const std::string& path) {
  const auto minor_after = [&](std::string_view marker) {
    const size_t at = path.rfind(marker);
    return at == std::string::npos ? std::nullopt : Version::parse(path.substr(at + marker.size()));
  };
  const auto of_folder = minor_after("/python3.");
  const auto of_library = minor_after(".cpython-3");
  return of_folder && of_library && of_folder != of_library;
}

// A package that has libraries for both vendors picks the right ones itself.
std::optional<Flavour> flavour_of(const std::vector<Linked>& libraries, bool has_amd_code, bool is_companion) {
  if (has_amd_code || std::ranges::any_of(libraries, &Linked::links_hip)) return Flavour::rocm;
  const bool links_torch = std::ranges::any_of(libraries, &Linked::links_torch);
  // Many packages that have nothing to do with PyTorch carry a plug-in for CUDA.
  if ((links_torch || is_companion) && std::ranges::any_of(libraries, &Linked::links_cuda)) return Flavour::cuda;
  if (links_torch) return Flavour::cpu;
  return std::nullopt;
}

// Fills in the package's flavour, and gives what it would load beside a ROCm build.
Extension examine(const Host& host, Installed& installed, const Torch& torch, const ScanOptions& options) {
  Package& package = installed.package;
  const PackageTraits& traits = traits_of_package(package.name);
  std::vector<Linked> libraries;
  Strings usable;
  for (const auto& path : installed.libraries) {
    if (is_for_another_python(path)) continue;
    const Linked& library =
        libraries.emplace_back(Linked{path, reading_library(host, path, libraries_needed_by).value_or(Strings{})});
    // One that needs nothing, or cannot be read, shows what it is only by its content.
    const bool may_use_gpu =
        library.links_torch() || library.links_hip() || library.needed.empty() || !traits.names.empty();
    if (may_use_gpu && !library.links_cuda()) usable.push_back(path);
  }
  usable = without_other_variants(host, usable, torch, options.environment, package);
  Extension extension = scan_extension(host, package.name, usable, options);
  // Of a package that is not known to use the GPU, a file that is no library says nothing.
  if (traits.names.empty() && std::ranges::none_of(libraries, &Linked::links_hip))
    std::erase_if(extension.code, [](const Inventory& part) { return part.error.has_value(); });
  package.flavour = flavour_of(libraries, !extension.code.empty(), !traits.rocm_build.empty() || traits.with_torch);
  package.stands_alone = traits.names.empty() && std::ranges::any_of(libraries, &Linked::links_hip) &&
                         std::ranges::none_of(libraries, &Linked::links_torch);
  if (package.flavour == Flavour::cuda) {
    const Linked& first = *first_with(libraries, &Linked::links_cuda, true);
    package.cuda_libraries = Lack{first.path, first.needs_among(kCudaLibraries)};
  }
  return extension;
}

bool is_torch_symbol(const std::string& symbol) {
  if (symbol.starts_with("aoti_torch_") || symbol.starts_with("torch_")) return true;
  // Visual C++ spells the outermost namespace last, before the first "@@".
  if (symbol.starts_with('?'))
    return matches_any({"*@c10", "*@c10d", "*@at", "*@torch", "*@caffe2"}, symbol.substr(0, symbol.find("@@")));
  // Functions, const members, and a class's tables.
  for (const std::string_view start : {"_ZN", "_ZNK", "_ZTVN", "_ZTIN"}) {
    if (symbol.starts_with(start) &&
        matches_any({"3c10*", "4c10d*", "2at*", "5torch*", "6caffe2*"}, symbol.substr(start.size())))
      return true;
  }
  return false;
}

// Nothing if one of them cannot be read, since that one might define the rest.
std::optional<SymbolNames> left_undefined(const Host& host, const Strings& providers, SymbolNames wanted) {
  for (const auto& path : providers) {
    auto left = reading_library(host, path, [&](const Bytes& file) { return not_offered_by(file, std::move(wanted)); });
    if (!left) return std::nullopt;
    wanted = std::move(*left);
  }
  return wanted;
}

// PyTorch's tables are large, so they are read once for all extensions.
void resolve_torch_symbols(const Host& host, const std::vector<Library>& loaded, PackageSurvey& survey) {
  constexpr size_t kKept = 3;
  std::map<std::string, SymbolNames> wanted_by;
  SymbolNames all;
  for (const Extension& extension : survey.extensions) {
    for (const auto& path : extension.libraries) {
      SymbolNames& wanted = wanted_by[path] = reading_library(host, path, symbols_needed_by).value_or(SymbolNames{});
      std::erase_if(wanted, std::not_fn(is_torch_symbol));
      all.insert(wanted.begin(), wanted.end());
    }
  }
  const auto of_torch = filtered(loaded, [](const Library& library) { return is_torch_library(library.name); });
  const auto absent = left_undefined(host, mapped(of_torch, &Library::path), all);
  if (!absent || absent->empty() || of_torch.empty()) return;
  for (const Extension& extension : survey.extensions) {
    for (const auto& path : extension.libraries) {
      SymbolNames wanted = wanted_by.at(path);
      std::erase_if(wanted, [&](const std::string& symbol) { return !absent->contains(symbol); });
      // A package may add to PyTorch's namespaces in a library of its own.
      const auto left = left_undefined(host, extension.libraries, wanted);
      if (!left || left->empty()) continue;
      Strings names(left->begin(), left->end());
      names.resize(std::min(names.size(), kKept));
      first_with(survey.packages, &Package::name, extension.name)->torch_symbols = Lack{path, names};
      break;
    }
  }
}

bool is_worth_recording(const Package& package) {
  return package.flavour || matches_any(kRocmPackages, package.name) ||
         !traits_of_package(package.name).names.empty() || has_known_bugs(package.name);
}

}  // namespace

Extension scan_extension(const Host& host, const std::string& name, const Strings& libraries,
                         const ScanOptions& options) {
  Extension extension{name, libraries};
  for (const auto& path : libraries) {
    Inventory part = scan_file(host, path, options);
    if (part.format != CodeFormat::none || part.error) extension.code.push_back(std::move(part));
  }
  return extension;
}

PackageSurvey survey_packages(const Host& host, const Software& software, const std::vector<Library>& torch_libraries,
                              const ScanOptions& options) {
  PackageSurvey survey;
  if (!software.python) return survey;
  const Strings& sites = software.python->site_folders;
  std::vector<Installed> all = list_distributions(host, sites);
  if (software.has_rocm_torch()) all = with_libraries(host, sites, std::move(all));
  for (Installed& installed : all) {
    if (!installed.libraries.empty() && !traits_of_package(installed.package.name).picks_its_own) {
      Extension extension = examine(host, installed, software.torch.value(), options);
      const auto& flavour = installed.package.flavour;
      if (flavour && flavour != Flavour::cuda) survey.extensions.push_back(std::move(extension));
    }
    if (!is_worth_recording(installed.package)) continue;
    installed.package.requirements = read_requirements(host, installed);
    survey.packages.push_back(installed.package);
  }
  for (Package& package : survey.packages) {
    std::erase_if(package.requirements, [&](const Requirement& requirement) {
      return requirement.package != "torch" &&
             first_with(survey.packages, &Package::name, requirement.package) == nullptr;
    });
  }
  resolve_torch_symbols(host, torch_libraries, survey);
  return survey;
}

}  // namespace rocmcheck
