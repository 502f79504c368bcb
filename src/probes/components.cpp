#include "probes/components.h"

#include "base/lists.h"
#include "kernels/data_folders.h"
#include "kernels/scan_file.h"
#include "probes/installs.h"

namespace rocmcheck {
namespace {

class ComponentScan {
 public:
  ComponentScan(const Host& host, const Software& software, const ScanOptions& options)
      : host_(host), software_(software), options_(options) {}

  std::vector<Component> run(const std::vector<Extension>& extensions) {
    const bool has_rocm_torch = software_.has_rocm_torch();
    if (has_rocm_torch) {
      const std::string torch = library("libtorch_hip");
      const char* name = host_.windows() != nullptr ? "torch_hip.dll" : "libtorch_hip.so";
      add("torch", Role::required, {scan(torch.empty() ? path_in(software_.torch->library_folder, name) : torch)});
    }
    add_rocblas();
    if (has_rocm_torch) add_optional_components();
    for (const Extension& extension : extensions) {
      if (!extension.code.empty()) add(extension.name, extension.role, extension.code);
    }
    return std::move(components_);
  }

 private:
  // The copy that would be loaded. Without PyTorch nothing is loaded yet, so the install's own counts.
  std::string library(const std::string& family) const {
    const Stack& stack = software_.stack;
    if (std::string loaded = loaded_copy(stack.libraries, family); !loaded.empty()) return loaded;
    // ggml reaches rocBLAS through hipBLAS, which may open it late.
    const std::string folder =
        stack.ggml ? parent_of(stack.hip.empty() ? stack.ggml->hip : stack.hip) : stack.extra_search_path;
    return folder.empty() ? "" : library_in(host_, folder, family);
  }

  Inventory scan(const std::string& path) const { return scan_file(host_, path, options_); }

  void add(const std::string& name, Role role, std::vector<Inventory> parts) {
    components_.push_back({name, role, std::move(parts)});
  }

  void add_with_code(const std::string& name, Role role, const Strings& libraries) {
    std::vector<Inventory> parts;
    for (const auto& path : libraries) {
      Inventory part = path.empty() ? Inventory{} : scan(path);
      if (part.format != CodeFormat::none || part.error) parts.push_back(std::move(part));
    }
    if (!parts.empty()) add(name, role, std::move(parts));
  }

  // Debian puts the release between the library's name and "library".
  std::string tensile_folder(const std::string& library_path, const std::string& name, const char* variable) const {
    if (const auto chosen = value_of(options_.environment, variable)) return *chosen;
    for (const auto& beside : {parent_of(library_path), parent_of(host_.real_path(library_path))}) {
      for (const char* pattern : {"library", "*/library"}) {
        if (const Strings found = host_.glob_in(path_in(beside, name), pattern); !found.empty()) return found.back();
      }
    }
    return text("{}/{}/library", parent_of(library_path), name);
  }

  // A distribution may load rocBLAS only indirectly, or a wheel only on first use.
  std::string library_or_bundled(const std::string& family) const {
    const std::string path = library(family);
    return path.empty() && software_.has_rocm_torch() ? library_in(host_, software_.torch->library_folder, family)
                                                      : path;
  }

  void add_rocblas() {
    const std::string path = library_or_bundled("librocblas");
    if (path.empty()) return;
    add_with_code("rocblas", Role::required, {path});
    Inventory tensile = scan_tensile(host_, tensile_folder(path, "rocblas", "ROCBLAS_TENSILE_LIBPATH"));
    if (components_.empty() || components_.back().name != "rocblas") add("rocblas", Role::required, {});
    components_.back().parts.push_back(std::move(tensile));
  }

  void add_optional_components() {
    if (const std::string path = library_or_bundled("libhipblaslt"); !path.empty()) {
      add("hipblaslt", Role::speed,
          {scan_tensile(host_, tensile_folder(path, "hipblaslt", "HIPBLASLT_TENSILE_LIBPATH"))});
    }
    if (const std::string images = path_in(software_.torch->library_folder, "aotriton.images"); host_.exists(images)) {
      add("aotriton", Role::speed, {scan_aotriton(host_, images)});
    } else {
      add_with_code("aotriton", Role::speed, {library("libaotriton_v2")});
    }
    if (const std::string path = library_or_bundled("libMIOpen"); !path.empty()) {
      const std::string data = is_dll(path) ? parent_of(path) : path_in(prefix_of(parent_of(path)), "share/miopen/db");
      add("miopen", Role::speed, {scan_miopen(host_, data)});
    }
    add_with_code("rccl", Role::multi_gpu, {library_or_bundled("librccl")});
    for (const std::string name : {"rocsolver", "rocsparse", "rocrand"}) {
      add_with_code(name, Role::feature, {library_or_bundled("lib" + name)});
    }
  }

  const Host& host_;
  const Software& software_;
  const ScanOptions& options_;
  std::vector<Component> components_;
};

}  // namespace

std::vector<Component> probe_components(const Host& host, const Software& software,
                                        const std::vector<Extension>& extensions, const ScanOptions& options) {
  return ComponentScan(host, software, options).run(extensions);
}

}  // namespace rocmcheck
