#include "probes/loader.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

constexpr size_t kMostObjects = 4096;

void read_loader_config(const Host& host, const std::string& path, Strings& visited, Strings& folders) {
  if (contains(visited, host.real_path(path))) return;
  visited.push_back(host.real_path(path));
  for (const auto& line : lines(host.read_text(path))) {
    const Strings words = tokens(line.substr(0, line.find('#')));
    if (words.size() == 2 && words[0] == "include") {
      for (const auto& file : host.glob(path_in(parent_of(path), words[1])))
        read_loader_config(host, file, visited, folders);
    } else if (!words.empty() && words[0].starts_with('/')) {
      add_once(folders, join(words, " "));
    }
  }
}

Strings system_folders(const Host& host) {
  Strings visited;
  Strings folders;
  read_loader_config(host, "/etc/ld.so.conf", visited, folders);
  for (const char* folder :
       {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib"}) {
    add_once(folders, folder);
  }
  return filtered(folders, [&](const std::string& folder) { return host.is_folder(folder); });
}

Strings expand_search_path(const std::string& list, const std::string& object_path) {
  const std::string origin = parent_of(object_path);
  return mapped(tokens(list, ":"), [&](const std::string& folder) {
    return replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin);
  });
}

}  // namespace

Loader::Loader(const Host& host, const Environment& environment)
    : host_(&host),
      preloads_(tokens(value_or_empty(environment, "LD_PRELOAD"), ": ")),
      library_path_(tokens(value_or_empty(environment, "LD_LIBRARY_PATH"), ":;")),
      system_folders_(system_folders(host)) {}

void Loader::load_program(const std::string& path) {
  if (!try_path(host_->real_path(path), {.name = file_name(path)}, {})) return;
  for (const auto& preload : preloads_) {
    // The loader only warns about a preload that it cannot find.
    const size_t before = objects_.size();
    resolve(preload, Object(objects_.front()));
    if (objects_.size() > before && objects_.back().library.path.empty()) objects_.pop_back();
    if (objects_.size() > before) objects_.back().library.found_through = "LD_PRELOAD";
  }
  load_dependencies();
}

void Loader::load(const std::string& path) {
  try_path(path, {.name = file_name(path)}, objects_.empty() ? Strings{} : Strings(objects_.front().inherited_rpath));
  load_dependencies();
}

const Loader::Object* Loader::find_loaded(const std::string& name) const {
  return first_where(objects_, [&](const Object& object) { return contains(object.names, name); });
}

bool Loader::try_path(const std::string& path, Library request, const Strings& inherited_rpath) {
  const auto source = host_->open(path);
  if (!source) return false;
  const std::string real_path = host_->real_path(path);
  if (auto* same = first_with(objects_, &Object::real_path, real_path)) {
    add_once(same->names, request.name);
    return true;
  }
  auto linking = parsing(path, [&] { return elf_linking(Bytes(*source)); });
  if (!linking || (!objects_.empty() && linking->machine != objects_.front().linking.machine)) return false;
  request.path = path_in(host_->real_path(parent_of(path)), file_name(path));
  request.executable_stack = linking->executable_stack;
  // A RUNPATH cancels the object's own RPATH, but its dependencies still inherit the ones further up.
  Strings rpath = linking->runpath.empty() ? expand_search_path(linking->rpath, request.path) : Strings{};
  for (const auto& folder : inherited_rpath) add_once(rpath, folder);
  const Strings names = {request.name, linking->soname};
  objects_.push_back({std::move(request), real_path, names, std::move(*linking), rpath});
  return true;
}

void Loader::resolve(const std::string& name, const Object& parent) {
  if (find_loaded(name) != nullptr || objects_.size() >= kMostObjects) return;
  const std::vector<std::pair<const char*, Strings>> order = {
      {"its Python package", preferred_},
      {"RPATH", parent.linking.runpath.empty() ? parent.inherited_rpath : Strings{}},
      {"LD_LIBRARY_PATH", library_path_},
      {"RUNPATH", expand_search_path(parent.linking.runpath, parent.library.path)},
      {"its own folder", fallback_},
      {"the system's library path", system_folders_}};
  Library request{.name = name, .needed_by = parent.library.path};
  for (const auto& [through, folders] : order) {
    request.found_through = through;
    for (const auto& folder : folders) {
      if (try_path(path_in(folder, name), request, parent.inherited_rpath)) return;
    }
  }
  request.found_through.clear();
  objects_.push_back({.library = request, .names = {name}});
}

// Breadth first, as the loader does.
void Loader::load_dependencies() {
  for (; expanded_ < objects_.size(); ++expanded_) {
    const Object parent = objects_[expanded_];
    for (const auto& name : parent.linking.needed) resolve(name, parent);
  }
}

Strings Loader::search_folders() const {
  Strings folders = library_path_;
  append(folders, system_folders_);
  return folders;
}

std::vector<Library> Loader::libraries() const { return mapped(objects_, &Object::library); }

std::vector<MissingSymbolVersion> Loader::missing_versions() const {
  std::vector<MissingSymbolVersion> missing;
  for (const Object& object : objects_) {
    for (const auto& [name, versions] : object.linking.needed_versions) {
      const Object* provider = find_loaded(name);
      // A library with no versions at all only draws a warning.
      if (provider == nullptr || provider->linking.defined_versions.empty()) continue;
      for (const auto& version : versions) {
        if (!contains(provider->linking.defined_versions, version)) {
          missing.push_back({version, object.library.path, provider->library.path});
        }
      }
    }
  }
  return missing;
}

std::optional<Version> Loader::glibc() const {
  std::optional<Version> newest;
  if (const Object* libc = find_loaded("libc.so.6")) {
    for (const auto& name : libc->linking.defined_versions)
      newest = std::max(newest, Version::parse(replace_all(name, "GLIBC_", "")));
  }
  return newest;
}

}  // namespace rocmcheck
