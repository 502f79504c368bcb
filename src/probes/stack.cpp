#include "probes/stack.h"

#include "base/lists.h"
#include "catalog/libraries.h"
#include "catalog/releases.h"
#include "probes/installs.h"
#include "probes/lost_libraries.h"
#include "probes/smi_library.h"
#include "probes/system_packages.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

void load_therock_preloads(const Host& host, const Python& python, const std::string& script, Loader& loader) {
  const Preloads& preloads = therock_preloads();
  Strings folders;
  for (const auto& site : python.site_folders) {
    for (const auto& package : host.glob_in(site, "_rocm_sdk_*")) {
      if (file_name(package).starts_with("_rocm_sdk_devel")) continue;
      for (const auto& folder : preloads.folders) append(folders, host.glob_in(package, folder));
    }
  }
  // Each install has its own table of short names, which may know more than the catalog.
  for (const auto& folder : folders) loader.fall_back_on(folder);
  const Strings files = glob_all(host, mapped(folders, [](const std::string& folder) { return folder + "/lib*.so*"; }));
  for (const auto& name : preloaded_short_names(host.read_text(script))) {
    if (const auto* file = first_with(files, library_family, preloads.family_of(name))) loader.load(*file);
  }
}

void load_torch(const Host& host, const Software& software, Loader& loader) {
  const Torch& torch = *software.torch;
  if (!torch.libtorch_executor.empty()) return;
  const std::string package = parent_of(torch.described_by);
  if (const std::string script = path_in(package, "_rocm_init.py"); host.exists(script))
    load_therock_preloads(host, *software.python, script, loader);
  loader.load(path_in(torch.library_folder, "libtorch_global_deps.so"));
  for (const auto& module : host.glob_in(package, "_C.*so")) loader.load(module);
  // Those two lead to these in every release. Naming them keeps an odd layout from hiding them.
  for (const char* name : {"libtorch_python.so", "libtorch.so", "libtorch_hip.so"})
    loader.load(path_in(torch.library_folder, name));
}

// Programs such as Ollama point the loader at their ROCm themselves.
void load_install(const Host& host, const RocmInstall& install, Loader& loader, Stack& stack) {
  stack.extra_search_path = install.library_folder;
  loader.fall_back_on(install.library_folder);
  for (const char* family : {"libhsa-runtime64", "libamdhip64"})
    loader.load(library_in(host, install.library_folder, family));
}

// Gives those that the loader would not find.
std::vector<Library> open_late_libraries(const Host& host, Loader& loader) {
  std::vector<Library> unfound;
  const std::vector<Library> loaded = loader.libraries();
  for (const OpenedLibrary& opened : opened_libraries()) {
    const Library* opener =
        first_where(loaded, [&](const Library& one) { return contains(opened.by, library_family(one.path)); });
    // A wheel links its copy under another name.
    const bool is_linked = opened.is_vital && !loaded_copy(loaded, library_family(opened.names.front())).empty();
    if (opener == nullptr || is_linked) continue;
    if (std::ranges::any_of(opened.names, [&](const auto& name) { return loader.open_by_name(name, opener->path); }))
      continue;
    if (const auto* name =
            first_where(opened.names, [&](const auto& one) { return mentions(host, opener->path, one); }))
      unfound.push_back({.name = *name, .needed_by = opener->path});
  }
  return unfound;
}

// Each is imported by itself, and may load its own libraries in the right order by hand.
std::vector<Library> libraries_added_by(const Extension& extension, Loader loader) {
  const auto before = std::ssize(loader.libraries());
  Strings folders;
  for (const auto& library : extension.libraries) add_once(folders, parent_of(library));
  for (const auto& folder : folders) loader.fall_back_on(folder);
  // Its other libraries may be alternatives, such as one for each release of FFmpeg.
  for (const Inventory& part : extension.code) loader.load(part.path);
  const std::vector<Library> all = loader.libraries();
  return {all.begin() + before, all.end()};
}

// The one in use first. A bundled ROCm can lie one folder below its tools' libraries.
Strings folders_of_rocm(const Software& software) {
  Strings folders;
  if (!software.stack.hip.empty()) folders.push_back(parent_of(software.stack.hip));
  for (const RocmInstall& install : software.installs) {
    add_once(folders, install.library_folder);
    add_once(folders, parent_of(install.library_folder));
  }
  return folders;
}

void locate_runtime(const Host& host, Software& software) {
  Stack& stack = software.stack;
  stack.hsa = loaded_copy(stack.libraries, "libhsa-runtime64");
  stack.hip = loaded_copy(stack.libraries, "libamdhip64");
  const auto loaded_or_beside_hip = [&](const char* family) {
    const std::string loaded = loaded_copy(stack.libraries, family);
    return loaded.empty() && !stack.hip.empty() ? library_in(host, parent_of(stack.hip), family) : loaded;
  };
  stack.comgr = loaded_or_beside_hip("libamd_comgr");
  stack.hiprtc = loaded_or_beside_hip("libhiprtc");
  stack.rocblas = loaded_or_beside_hip("librocblas");
  stack.smi = loaded_copy(stack.libraries, "librocm_smi64");
  if (stack.smi.empty()) stack.smi = find_smi_library(host, folders_of_rocm(software));
  const std::string folder = parent_of(stack.hsa.empty() ? stack.hip : stack.hsa);
  if (const auto* install = first_with(software.installs, &RocmInstall::library_folder, folder)) stack.rocm = *install;
}

bool is_debians_patched_hip(const Host& host, const Software& software) {
  const std::string& hip = software.stack.hip;
  const auto* install = first_with(software.installs, &RocmInstall::library_folder, parent_of(hip));
  if (install == nullptr || install->kind != InstallKind::distribution) return false;
  const Fallback& fallback = debian_fallback();
  if (!file_name(host.real_path(hip)).starts_with(fallback.library)) return false;
  return Version::parse(replace_all(debian_package_version(host, fallback.package), "-", ".")) >= fallback.from;
}

void note_installs_in_use(const Host& host, const std::vector<Library>& libraries, Software& software) {
  for (const Library& library : libraries) {
    const std::string folder = parent_of(library.path);
    if (is_rocm_library(library.path) &&
        first_with(software.installs, &RocmInstall::library_folder, folder) == nullptr) {
      software.installs.push_back(describe_install(host, folder, software.torch));
    }
  }
}

void look_for_lost_libraries(const Host& host, const Loader& loader, Software& software) {
  constexpr int kMostSearches = 8;
  Strings searched = loader.library_path();
  append(searched, loader.system_folders());
  Stack& stack = software.stack;
  int searches = 0;
  for (auto* list : {&stack.libraries, &stack.unopened_libraries, &stack.extension_libraries}) {
    for (Library& library : *list) {
      if (library.path.empty() && searches++ < kMostSearches)
        library.lookalike = look_for_library(host, software, searched, library);
    }
  }
}

}  // namespace

bool mentions(const Host& host, const std::string& library, std::string_view name) {
  return parsing(library, [&] { return Bytes(or_reject(host.open(library))).holds(name); }).value_or(false);
}

void load_application(const Host& host, Software& software, Loader& loader) {
  Stack& stack = software.stack;
  if (software.has_rocm_torch()) {
    load_torch(host, software, loader);
  } else if (stack.ggml) {
    loader.load(stack.ggml->base);
    loader.load(stack.ggml->hip);
  } else if (!software.installs.empty()) {
    load_install(host, software.installs.front(), loader, stack);
  }
  stack.unopened_libraries = open_late_libraries(host, loader);
  stack.libraries = loader.libraries();
  stack.missing_versions = loader.missing_versions();
  stack.glibc = loader.glibc();
}

void complete_stack(const Host& host, const std::vector<Extension>& extensions, const Loader& loader,
                    Software& software) {
  Stack& stack = software.stack;
  for (const Extension& extension : extensions) {
    if (!extension.code.empty()) append(stack.extension_libraries, libraries_added_by(extension, loader));
  }
  note_installs_in_use(host, stack.libraries, software);
  note_installs_in_use(host, stack.extension_libraries, software);
  locate_runtime(host, software);
  stack.hip_falls_back = is_debians_patched_hip(host, software);
  look_for_lost_libraries(host, loader, software);
}

Strings preloaded_short_names(const std::string& script) {
  const size_t open = script.find('[', script.find("preload_shortnames"));
  if (open == std::string::npos) return {};
  return tokens(script.substr(open, script.find(']', open) - open), "[,'\" \r\n");
}

}  // namespace rocmcheck
