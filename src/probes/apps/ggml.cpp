#include "probes/apps/ggml.h"

#include "base/json_codec.h"
#include "base/lists.h"
#include "catalog/applications.h"
#include "formats/any_library.h"
#include "formats/elf_symbols.h"
#include "probes/apps/ollama.h"
#include "probes/loader.h"
#include "probes/machine.h"
#include "probes/windows/dll_loader.h"

namespace rocmcheck {
namespace {

// "libggml-hip.so*" is "ggml-hip.dll" on Windows.
std::string library_pattern(const Host& host, const std::string& of_linux) {
  if (host.windows() == nullptr) return of_linux;
  return of_linux.substr(3, of_linux.find(".so") - 3) + ".dll";
}

Json read_json(const Host& host, const std::string& path) {
  return parsing(path, [&] { return parse_json(host.read_text(path)); }).value_or(Json());
}

Strings texts_at(const Json& document, const char* pointer) {
  const Json::json_pointer place(pointer);
  if (!document.contains(place)) return {};
  const Json& value = document[place];
  return parsing("", [&] { return value.is_array() ? decode<Strings>(value) : Strings{decode<std::string>(value)}; })
      .value_or(Strings{});
}

Version version_in_engine_name(const std::string& folder) {
  return Version::parse(folder.substr(folder.rfind('-') + 1)).value_or(Version());
}

// The chosen one, and otherwise the newest for ROCm, for Vulkan, or of any kind.
std::string lm_studio_engine(const Host& host, const std::string& home) {
  std::string engines = path_in(home, "extensions/backends");
  const Json preferences = read_json(host, path_in(home, ".internal/backend-preferences-v1.json"));
  for (const Json& choice : preferences.is_array() ? preferences : Json::array({preferences})) {
    const std::string name = text("{}-{}", join(texts_at(choice, "/name")), join(texts_at(choice, "/version")));
    if (name.starts_with("llama.cpp") && host.is_folder(path_in(engines, name))) return path_in(engines, name);
  }
  for (const char* pattern : {"llama.cpp*rocm*", "llama.cpp*vulkan*", "llama.cpp*"}) {
    if (const Strings found = host.glob_in(engines, pattern); !found.empty())
      return std::ranges::max(found, {}, version_in_engine_name);
  }
  return engines;
}

void read_engine_manifest(const Host& host, const std::string& engine, Ggml& ggml) {
  ggml.version = version_in_engine_name(engine).str();
  ggml.manifest = path_in(engine, "backend-manifest.json");
  const Json manifest = read_json(host, ggml.manifest);
  ggml.admitted_targets = texts_at(manifest, "/gpu/targets");
  for (const auto& name : texts_at(manifest, "/vendor_lib_package_names")) {
    const std::string vendor = text("{}/vendor/{}", parent_of(engine), name);
    ggml.search_path.push_back(vendor);
    if (host.windows() != nullptr) ggml.search_path.push_back(path_in(vendor, "bin"));
  }
}

// Of several releases of ROCm side by side, the last folder has the newest.
std::string last_match(const Host& host, const Strings& folders, const char* pattern) {
  std::string found;
  for (const auto& folder : folders) {
    if (const Strings matches = host.glob_in(folder, library_pattern(host, pattern)); !matches.empty())
      found = matches.front();
  }
  return found;
}

// One that cannot be read gets the benefit of the doubt, so that its own check reports it.
bool can_be_plugged_in(const Host& host, const std::string& path) {
  const auto read = [&] { return not_offered_by(Bytes(or_reject(host.open(path))), {"ggml_backend_init"}).empty(); };
  return parsing(path, read).value_or(true);
}

void find_back_ends(const Host& host, const std::vector<Library>& linked, Ggml& ggml) {
  const bool links_back_ends = !loaded_copy(linked, "libggml-cpu").empty();
  const auto find = [&](const char* family, const char* pattern) {
    std::string path = loaded_copy(linked, family);
    if (!path.empty()) return path;
    path = last_match(host, ggml.searched, pattern);
    // An earlier build in the same folder leaves its back ends behind.
    if (links_back_ends && !can_be_plugged_in(host, path)) path.clear();
    return path;
  };
  ggml.base = find("libggml-base", "libggml-base.so*");
  ggml.hip = find("libggml-hip", "libggml?hip.so*");
  // Up to 0.5, Ollama called it so.
  if (ggml.hip.empty()) ggml.hip = last_match(host, ggml.searched, "libggml_rocm.so");
  // Up to 0.3, it held ggml inside itself. What can be judged is the ROCm that lay beside it.
  if (ggml.hip.empty() && ggml.base.empty()) {
    const auto is_ollamas = [](const std::string& folder) { return has_text(folder, "/ollama"); };
    ggml.hip = last_match(host, filtered(ggml.searched, is_ollamas), "librocblas.so*");
  }
  ggml.vulkan = find("libggml-vulkan", "libggml-vulkan.so*");
  if (const std::string cpu = loaded_copy(linked, "libggml-cpu"); !cpu.empty()) ggml.cpu = {cpu};
  for (const auto& folder : ggml.searched) {
    if (ggml.cpu.empty()) ggml.cpu = host.glob_in(folder, library_pattern(host, "libggml-cpu*.so"));
  }
}

// The loader of Vulkan finds its drivers by such files. Under WSL, Mesa's is called dzn.
bool has_vulkan_driver(const Host& host, const Process& process, const std::string& own_folder) {
  if (host.windows() != nullptr) return true;  // It is a part of Adrenalin.
  for (const std::string& folder :
       Strings{"/usr/share", "/usr/local/share", "/etc", "/etc/xdg", "/run/opengl-driver/share",
               path_in(process.home, ".local/share"), path_in(parent_of(own_folder), "share")}) {
    const Strings names = host.list(path_in(folder, "vulkan/icd.d")).value_or(Strings{});
    const auto is_for_amd = [](const std::string& name) { return matches_any({"*radeon*", "*amd*", "dzn*"}, name); };
    if (std::ranges::any_of(names, is_for_amd)) return true;
  }
  return false;
}

// By llama.cpp's --device, or else by the variable that stands for it.
bool is_held_to_vulkan(const Host& host, const Process& process) {
  std::string devices = value_or_empty(process.environment, "LLAMA_ARG_DEVICE");
  if (process.pid && process.root.empty()) {
    const Strings words = command_line_of(host, *process.pid);
    for (size_t i = 1; i < words.size(); ++i) {
      if (matches_any({"--device", "-dev"}, words[i - 1])) devices = words[i];
    }
  }
  const Strings names = tokens(lower(devices), ",");
  return !names.empty() && std::ranges::all_of(names, [](const auto& name) { return name.starts_with("vulkan"); });
}

void add_folders(const Host& host, const std::string& start, const Strings& patterns, Strings& folders) {
  for (const auto& pattern : patterns) {
    // The folder above is taken by its name, so that it need not be readable.
    const bool is_above = pattern.starts_with("../");
    for (const auto& folder : host.glob_in(is_above ? parent_of(start) : start, pattern.substr(is_above ? 3 : 0)))
      add_once(folders, host.real_path(folder));
  }
}

}  // namespace

Ggml probe_ggml(const Host& host, const Origin& origin, const Process& process) {
  const ProgramLayout& layout = *layout_of(origin.kind);
  const bool is_engine = origin.kind == AppKind::lm_studio;
  const std::string own_folder =
      is_engine ? lm_studio_engine(host, origin.path) : parent_of(host.real_path(origin.path));
  Ggml ggml{.program = is_engine ? "" : origin.path};
  const auto linked = linked_by(host, process.environment, ggml.program);
  add_folders(host, own_folder, layout.library_folders, ggml.searched);
  if (const std::string base = loaded_copy(linked, "libggml-base"); !base.empty())
    add_folders(host, parent_of(host.real_path(base)), layout.beside_ggml, ggml.searched);
  if (origin.kind == AppKind::ollama) prefer_named_folder(process.environment, ggml.searched);
  find_back_ends(host, linked, ggml);
  if (const auto extra = value_of(process.environment, "GGML_BACKEND_PATH");
      extra && has_text(file_name(*extra), "hip"))
    ggml.hip = *extra;
  if (const auto* loaded = first_with(process.loaded_libraries, library_family, "libggml-hip")) ggml.hip = *loaded;
  if (ggml.hip.empty() &&
      first_with(linked, [](const Library& one) { return library_family(one.name); }, "libamdhip64") != nullptr)
    ggml.hip = host.real_path(origin.path);
  if (ggml.base.empty())
    ggml.base = loaded_copy(linked_by(host, process.environment, ggml.program, ggml.hip), "libggml-base");
  if (layout.leads_loader) {
    const auto is_other_release = [&](const std::string& folder) {
      return folder != parent_of(ggml.hip) && host.exists(path_in(folder, file_name(ggml.hip)));
    };
    ggml.search_path = filtered(ggml.searched, std::not_fn(is_other_release));
  }
  if (!ggml.vulkan.empty()) {
    ggml.chooses_vulkan = ggml.hip.empty() || is_held_to_vulkan(host, process);
    ggml.lacks_vulkan_driver = !has_vulkan_driver(host, process, own_folder);
  }
  const std::string base_name = file_name(host.real_path(ggml.base));
  if (matches_glob("*.so.*.*", base_name) && !base_name.ends_with(".0.0.0"))
    ggml.version = "ggml " + base_name.substr(base_name.find(".so.") + 4);
  if (is_engine) read_engine_manifest(host, own_folder, ggml);
  if (origin.kind == AppKind::ollama) read_ollamas_choices(host, process.environment, ggml);
  return ggml;
}

std::vector<Library> linked_by(const Host& host, const Environment& variables, const std::string& program,
                               const std::string& plug_in) {
  const auto with = [&](auto loader) -> std::vector<Library> {
    if (!plug_in.empty()) loader.load(plug_in);
    return loader.libraries();
  };
  return host.windows() != nullptr ? with(DllLoader(host, variables, program)) : with(Loader(host, variables, program));
}

}  // namespace rocmcheck
