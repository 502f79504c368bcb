#include "probes/windows/dll_loader.h"

#include "os/windows_system.h"
#include "probes/windows/machine.h"

namespace rocmcheck {
namespace {

// Windows serves an API set from elsewhere. Python's own DLL is there, or the import would never have started.
bool needs_no_file(const std::string& name) {
  return matches_any({"api-ms-*", "ext-ms-*", "python3*.dll", "ucrtbase.dll"}, lower(name));
}

// Others lie in System32 too, but are not Windows' to keep whole.
bool is_installed_into_system(const std::string& name) { return is_rocm_library(name) || is_cpp_runtime(name); }

}  // namespace

DllLoader::DllLoader(const Host& host, const Environment& environment, const std::string& program)
    : host_(&host),
      program_folder_(program.empty() ? "" : parent_of(program)),
      system_folder_(system_folder(host)),
      path_(windows_path_list(value_or_empty(environment, "PATH"))) {
  const char* key = R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\KnownDLLs)";
  for (const auto& [name, file] : host.windows()->registry_values(key)) of_windows_.push_back(lower(file));
  const auto source = host.open(program);
  if (source && is_pe_file(Bytes(*source))) load(program);
}

// The working folder would come before PATH, but is not known for a program that has yet to start.
DllLoader::SearchOrder DllLoader::order(const std::string& own_folder, bool has_path) const {
  SearchOrder places;
  if (!own_folder.empty()) places.push_back({"its own folder", own_folder});
  if (!program_folder_.empty()) places.push_back({"the program's folder", program_folder_});
  for (const auto& folder : added_) places.push_back({"a folder that the program adds", folder});
  places.push_back({"System32", system_folder_});
  if (!has_path) return places;
  places.push_back({"Windows' folder", parent_of(system_folder_)});
  for (const auto& folder : path_) places.push_back({"PATH", folder});
  return places;
}

void DllLoader::load(const std::string& path) { load_in(path, order("", true)); }

void DllLoader::load_as_python(const std::string& path) { load_in(path, order(parent_of(path), false)); }

void DllLoader::load_as_pytorch(const std::string& path) { load_in(path, order(parent_of(path), true)); }

const Library* DllLoader::named(const std::string& name) const {
  return first_where(libraries_, [&](const Library& library) { return lower(library.name) == lower(name); });
}

void DllLoader::load_in(const std::string& path, const SearchOrder& order) {
  const Library* earlier = named(file_name(path));
  if (earlier != nullptr && (earlier->path.empty() || lower(earlier->path) == lower(path))) return;
  if (host_->is_file(path)) add({.name = file_name(path), .path = path, .found_through = "its full path"}, order);
}

void DllLoader::add(Library library, const SearchOrder& order) {
  const std::string path = library.path;
  const auto source = host_->open(path);
  const auto linking = parsing(path, [&] { return pe_linking(Bytes(or_reject(source))); });
  if (!linking || !linking->is_x64) {
    library.path.clear();
    library.lookalike = {path, Unseen::damaged};
    libraries_.push_back(std::move(library));
    return;
  }
  libraries_.push_back(std::move(library));
  const bool uses_cpp_library =
      std::ranges::any_of(linking->needed, [](const auto& one) { return lower(one) == "msvcp140.dll"; });
  if (uses_cpp_library && (!newest_build_ || linking->linker > newest_build_->version))
    newest_build_ = {path, linking->linker};
  for (const auto& name : linking->needed) {
    resolve(name, path, order);
    check_imports(Bytes(*source), path, name);
  }
}

// One that is loaded serves for its name, wherever it came from.
void DllLoader::resolve(const std::string& name, const std::string& parent, const SearchOrder& order) {
  if (needs_no_file(name) || contains(of_windows_, lower(name)) || named(name) != nullptr) return;
  Library missing{.name = name, .needed_by = parent};
  for (const Place& place : order) {
    const std::string path = path_in(place.folder, name);
    const auto source = host_->open(path);
    if (!source) continue;
    if (place.folder == system_folder_ && !is_installed_into_system(name)) return of_windows_.push_back(lower(name));
    // The search goes on past one for another processor, and ends at one that is no DLL at all.
    if (const auto linking = parsing(path, [&] { return pe_linking(Bytes(*source)); }); linking && !linking->is_x64) {
      missing.lookalike = {path, Unseen::damaged};
      continue;
    }
    return add({.name = name, .path = path, .needed_by = parent, .found_through = place.through}, order);
  }
  libraries_.push_back(std::move(missing));
}

// Those of one folder came together, and PyTorch's import thousands of names from each other.
void DllLoader::check_imports(const Bytes& file, const std::string& path, const std::string& name) {
  const Library* provider = named(name);
  if (provider == nullptr || provider->path.empty() || lower(parent_of(provider->path)) == lower(parent_of(path)))
    return;
  const auto lacking = parsing(
      path, [&] { return not_exported_by(Bytes(or_reject(host_->open(provider->path))), pe_imports(file, name)); });
  if (lacking && !lacking->empty()) missing_imports_.push_back({*lacking->begin(), path, provider->path});
}

}  // namespace rocmcheck
