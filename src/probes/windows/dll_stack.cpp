#include "probes/windows/dll_stack.h"

#include "catalog/libraries.h"
#include "probes/caches.h"
#include "probes/components.h"
#include "probes/extensions.h"
#include "probes/installs.h"
#include "probes/lost_files.h"
#include "probes/stack.h"
#include "probes/windows/dll_loader.h"
#include "probes/windows/installs.h"
#include "probes/windows/machine.h"

namespace rocmcheck {
namespace {

// torch/_rocm_init.py loads these by their full paths, which keeps the driver's HIP out.
void preload_wheels(const Host& host, const Python& python, const std::string& script, DllLoader& loader) {
  Strings files;
  for (const auto& site : python.site_folders) {
    for (const char* package : {"_rocm_sdk_core", "_rocm_sdk_libraries*"})
      append(files, host.glob_in(site, text("{}/bin/*.dll", package)));
  }
  for (const auto& name : preloaded_short_names(host.read_text(script))) {
    if (const auto* file = first_with(files, library_family, therock_preloads().family_of(name)))
      loader.load_as_python(*file);
  }
}

// The driver's copy, or none at all, would take the place of each.
Strings lost_dlls(const Host& host, const Torch& torch) {
  const std::string site = parent_of(parent_of(torch.described_by));
  Strings lost = recorded_but_gone(host, site, "torch", {"torch/lib/torch_hip.dll"});
  append(lost, recorded_but_gone(host, site, "rocm_sdk_*",
                                 {"_rocm_sdk_core/bin/amdhip64*.dll", "_rocm_sdk_core/bin/amd_comgr*.dll",
                                  "_rocm_sdk_core/bin/hiprtc0*.dll", "_rocm_sdk_libraries*/bin/MIOpen.dll"}));
  return lost;
}

// As torch/__init__.py does. Of a build for another vendor, only those DLLs matter that ZLUDA replaces.
void load_windows_torch(const Host& host, const Software& software, DllLoader& loader) {
  const Torch& torch = *software.torch;
  const Python& python = *software.python;
  preload_wheels(host, python, path_in(parent_of(torch.described_by), "_rocm_init.py"), loader);
  loader.add_folder(torch.library_folder);
  for (const auto& prefix : {python.prefix, parent_of(python.interpreter)}) {
    if (host.is_folder(path_in(prefix, "Library/bin"))) loader.add_folder(path_in(prefix, "Library/bin"));
  }
  for (const auto& dll : host.glob_in(torch.library_folder, "*.dll")) {
    if (software.has_rocm_torch() ||
        matches_any({"cublas*", "cusparse*", "cufft*", "nvrtc*", "nvcuda*"}, lower(file_name(dll))))
      loader.load_as_pytorch(dll);
  }
}

// Ollama puts its folders on PATH, where the driver's HIP still comes first. LM Studio's come before System32.
void load_windows_ggml(const Ggml& ggml, DllLoader& loader) {
  if (ggml.program.empty()) {
    for (const auto& folder : ggml.search_path) loader.add_folder(folder);
  } else {
    loader.put_first_on_path(ggml.search_path);
  }
  loader.load(ggml.base);
  loader.load(ggml.hip);
}

// As a program would that has the install on its PATH.
void load_windows_install(const Host& host, const RocmInstall& install, DllLoader& loader, Stack& stack) {
  const std::string hip = hip_in(host, install.library_folder);
  loader.put_first_on_path({install.library_folder});
  if (install.kind == InstallKind::pip) {
    loader.load_as_python(hip);
  } else {
    // An SDK may rely on the driver's.
    const std::string named = hip.empty() ? hip_in(host, system_folder(host)) : hip;
    if (!named.empty()) loader.load_named(file_name(named));
  }
  if (install.kind != InstallKind::driver) stack.extra_search_path = install.library_folder;
}

void load_windows_application(const Host& host, Software& software, DllLoader& loader) {
  if (software.stack.ggml) return load_windows_ggml(*software.stack.ggml, loader);
  if (software.has_rocm_torch()) return load_windows_torch(host, software, loader);
  if (software.torch && software.torch->flavour == Flavour::cuda) {
    DllLoader with_torch = loader;
    load_windows_torch(host, software, with_torch);
    const auto is_amds = [](const Library& library) { return is_rocm_library(library.name); };
    if (std::ranges::any_of(with_torch.libraries(), is_amds)) {
      software.windows->detour = Detour::zluda;
      loader = with_torch;
      return;
    }
  }
  if (!software.installs.empty()) load_windows_install(host, software.installs.front(), loader, software.stack);
}

void locate_windows_runtime(const Host& host, Software& software) {
  Stack& stack = software.stack;
  stack.hip = loaded_copy(stack.libraries, "libamdhip64");
  stack.comgr = loaded_copy(stack.libraries, "libamd_comgr");
  stack.rocblas = loaded_copy(stack.libraries, "librocblas");
  stack.hiprtc = loaded_copy(stack.libraries, "libhiprtc");
  if (stack.rocblas.empty() && !stack.extra_search_path.empty())
    stack.rocblas = library_in(host, stack.extra_search_path, "librocblas");

  // With the driver's HIP, the release is that of the libraries on top of it.
  for (const auto& folder : {parent_of(stack.hip), parent_of(stack.rocblas), stack.extra_search_path}) {
    const auto* install =
        first_where(software.installs, [&](const auto& one) { return lower(one.library_folder) == lower(folder); });
    if (install != nullptr && (!stack.rocm || stack.rocm->kind == InstallKind::driver)) stack.rocm = *install;
  }
  if (stack.hiprtc.empty() && stack.rocm && stack.rocm->kind != InstallKind::driver)
    stack.hiprtc = library_in(host, stack.rocm->library_folder, "libhiprtc");
}

void look_in_installs(const Host& host, const std::vector<RocmInstall>& installs, std::vector<Library>& libraries) {
  for (Library& library : libraries) {
    for (const RocmInstall& install : installs) {
      const std::string path = path_in(install.library_folder, library.name);
      if (library.path.empty() && !library.lookalike && host.is_file(path))
        library.lookalike = {path, Unseen::off_path};
    }
  }
}

VersionedDll with_version(const Host& host, const std::string& path) {
  return {path,
          parsing(path, [&] { return pe_file_version(Bytes(or_reject(host.open(path)))); }).value_or(std::nullopt)};
}

std::vector<VersionedDll> copies_of_hip(const Host& host, const Software& software) {
  const std::string& hip = software.stack.hip;
  if (hip.empty()) return {};
  std::vector<VersionedDll> copies = {with_version(host, hip)};
  for (const RocmInstall& install : software.installs) {
    const std::string other = path_in(install.library_folder, file_name(hip));
    if (lower(other) != lower(host.real_path(hip)) && host.is_file(other)) copies.push_back(with_version(host, other));
  }
  return copies;
}

// Windows counts UTF-16 units, and a program with a code page bytes. The latter is never less.
size_t longest_kernel_path(const Host& host, const std::vector<Component>& components) {
  size_t longest = 0;
  for (const Component& component : components) {
    for (const Inventory& part : component.parts) {
      if (part.format != CodeFormat::tensile) continue;
      for (const char* pattern : {"*", "gfx*/*"}) {
        for (const auto& path : host.glob_in(part.path, pattern)) longest = std::max(longest, path.size());
      }
    }
  }
  return longest;
}

// From 0.30, Ollama leaves the GPU to a llama-server among its libraries.
std::string program_that_computes(const Host& host, const Ggml& ggml) {
  if (!lower(file_name(ggml.program)).starts_with("ollama")) return ggml.program;
  for (const auto& folder : ggml.searched) {
    if (std::string runner = path_in(folder, "llama-server.exe"); host.is_file(runner)) return runner;
  }
  return ggml.program;
}

std::string windows_program_of(const Host& host, const Software& software) {
  if (const auto& ggml = software.stack.ggml) return program_that_computes(host, *ggml);
  if (!software.torch) return {};
  return software.python->interpreter.empty() ? software.python->executable : software.python->interpreter;
}

}  // namespace

void complete_windows_software(const Host& host, const Process& process, const ScanOptions& options,
                               Software& software) {
  WindowsSoftware& windows = software.windows.emplace();
  Stack& stack = software.stack;
  software.installs = find_windows_installs(host, process, software);
  if (software.has_rocm_torch()) append(software.torch->lost_files, lost_dlls(host, *software.torch));
  windows.program = windows_program_of(host, software);
  DllLoader loader(host, process.environment, windows.program);
  load_windows_application(host, software, loader);
  stack.libraries = loader.libraries();
  look_in_installs(host, software.installs, stack.libraries);
  locate_windows_runtime(host, software);

  auto [packages, extensions] = survey_packages(host, software, stack.libraries, options);
  if (software.python) software.python->packages = std::move(packages);
  if (!software.has_rocm_torch() && software.package("torch-directml") != nullptr) windows.detour = Detour::directml;
  if (stack.ggml)
    extensions = {{"programs", {stack.ggml->hip}, {scan_file(host, stack.ggml->hip, options)}, Role::required}};
  software.components = probe_components(host, software, extensions, options);
  note_caches(host, process, software);

  windows.missing_imports = loader.missing_imports();
  windows.newest_build = loader.newest_build();
  for (const Library& library : stack.libraries) {
    if (is_cpp_runtime(library.path)) windows.cpp_runtime.push_back(with_version(host, library.path));
  }
  windows.hips = copies_of_hip(host, software);
  windows.longest_kernel_path = longest_kernel_path(host, software.components);
}

}  // namespace rocmcheck
