#include "probes/apps/places.h"

#include <set>

#include "base/json_codec.h"
#include "base/lists.h"
#include "catalog/applications.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

std::string folder_for(const Environment& variables, const std::string& name) {
  const Environment below_home = {{"DATA", ".local/share"}, {"CONFIG", ".config"}, {"CACHE", ".cache"}};
  if (!below_home.contains(name)) return value_or_empty(variables, name);
  const std::string chosen = value_or_empty(variables, text("XDG_{}_HOME", name));
  return chosen.empty() ? path_in(value_or_empty(variables, "HOME"), below_home.at(name)) : chosen;
}

Strings named_by(const Host& host, const Registry& registry, const std::string& file) {
  const std::string content = host.read_text(file);
  if (registry.key.empty()) return mapped(lines(content), [](const std::string& line) { return trim(line); });
  if (!file.ends_with(".json")) return {value_or_empty(parse_pairs(content, '='), registry.key)};
  const Json document = parsing(file, [&] { return parse_json(content); }).value_or(Json());
  if (!document.contains(registry.key) || !document[registry.key].is_string()) return {};
  return {document[registry.key].get<std::string>()};
}

Strings registered_folders(const Host& host, const Surroundings& around) {
  Strings folders;
  for (const Registry& registry : application_layouts().registry) {
    for (const auto& file : expand_place(host, around, registry.file)) {
      for (const auto& named : named_by(host, registry, file)) {
        const std::string folder = host.windows() != nullptr ? with_forward_slashes(named) : named;
        if (is_absolute(folder)) append(folders, host.glob_in(folder, registry.within));
      }
    }
  }
  for (const auto& pattern : application_layouts().folders) append(folders, expand_place(host, around, pattern));
  return folders;
}

// A folder's own size grows with its entries, so one that is full of data need not be listed to be known.
Strings subfolders(const Host& host, const std::string& folder, uint64_t largest, uint64_t largest_found,
                   size_t& entries_left) {
  Strings found;
  if (entries_left == 0 || host.stat(folder).value_or(FileInfo{}).size > largest) return found;
  for (const auto& name : host.list(folder).value_or(Strings{})) {
    if (entries_left == 0) break;
    --entries_left;
    const std::string path = path_in(folder, name);
    const FileInfo info = host.stat(path).value_or(FileInfo{});
    if (info.type != FileType::folder || info.size > largest_found) continue;
    if (!name.starts_with('.') || host.exists(path + "/pyvenv.cfg")) found.push_back(path);
  }
  return found;
}

Strings two_levels_below(const Host& host, const std::string& top) {
  constexpr uint64_t kLargestTop = 512 << 10;
  constexpr uint64_t kLargestBelow = 8 << 10;
  size_t on_first_level = 5000;
  size_t on_second_level = 2000;
  const Strings first_level = subfolders(host, top, kLargestTop, kLargestTop, on_first_level);
  Strings found = {top};
  append(found, first_level);
  for (const auto& folder : first_level) {
    if (!is_environment(host, folder))
      append(found, subfolders(host, folder, kLargestBelow, kLargestBelow, on_second_level));
  }
  return found;
}

}  // namespace

Strings expand_place(const Host& host, const Surroundings& around, const std::string& pattern) {
  if (!pattern.starts_with('$')) return host.glob(pattern);
  const size_t slash = pattern.find('/');
  const std::string start = folder_for(around.variables, pattern.substr(1, slash - 1));
  return is_absolute(start) ? host.glob_in(start, pattern.substr(slash)) : Strings{};
}

Strings likely_folders(const Host& host, const Surroundings& around) {
  Strings folders;
  Strings tops;
  for (const auto& top : {around.working_folder, value_or_empty(around.variables, "HOME")}) {
    // Below the root lie /proc, /sys and every mount.
    if (is_absolute(top) && parent_of(top) != top) add_once(tops, top);
  }
  for (const auto& top : tops) append(folders, two_levels_below(host, top));
  append(folders, registered_folders(host, around));
  std::set<std::string> seen;
  std::erase_if(folders, [&](const std::string& folder) { return !seen.insert(folder).second; });
  return folders;
}

bool is_environment(const Host& host, const std::string& folder) {
  if (host.exists(path_in(folder, "pyvenv.cfg")) || host.exists(path_in(folder, "conda-meta"))) return true;
  if (host.windows() != nullptr)
    return host.exists(path_in(folder, "python.exe")) && host.is_folder(path_in(folder, "Lib"));
  return host.exists(path_in(folder, "bin/python3")) && !host.glob_in(folder, "lib/python3*").empty();
}

Strings environments_in(const Host& host, const std::string& folder) {
  if (is_environment(host, folder)) return {folder};
  Strings found;
  for (const auto& pattern : application_layouts().project_environments) append(found, host.glob_in(folder, pattern));
  // One that is closed to the reader may be an environment too.
  return filtered(found, [&](const std::string& one) {
    return is_environment(host, one) || (host.is_folder(one) && !host.list(one));
  });
}

Strings environments_named_by(const Host& host, const std::string& folder) {
  Strings usual = environments_in(host, folder);
  if (!usual.empty()) return usual;
  return filtered(host.glob_in(folder, "*"), [&](const std::string& one) { return is_environment(host, one); });
}

std::string project_of(const std::string& environment) {
  for (const auto& pattern : application_layouts().project_environments) {
    std::string project = environment;
    for (size_t depth = split(pattern, '/').size(); depth > 0; --depth) project = parent_of(project);
    if (parent_of(project) != project &&
        matches_glob(pattern, environment.substr(std::min(project.size() + 1, environment.size()))))
      return project;
  }
  return matches_any(application_layouts().also_of_projects, file_name(environment)) ? parent_of(environment)
                                                                                     : environment;
}

std::string on_path(const Host& host, const Environment& variables, const std::string& name) {
  if (host.windows() != nullptr) {
    for (const auto& folder : windows_path_list(value_or_empty(variables, "PATH"))) {
      std::string path = path_in(folder, program_file(host, name));
      if (host.is_file(path)) return path;
    }
    return {};
  }
  for (const auto& folder : tokens(value_of(variables, "PATH").value_or("/usr/local/bin:/usr/bin"), ":")) {
    if (folder.starts_with('/') && host.is_file(path_in(folder, name))) return path_in(folder, name);
  }
  return {};
}

std::string program_file(const Host& host, const std::string& name) {
  return host.windows() == nullptr || lower(name).ends_with(".exe") ? name : name + ".exe";
}

Surroundings windows_surroundings(const Environment& variables, const std::string& working_folder) {
  Surroundings around{.working_folder = working_folder};
  for (const auto& [name, value] : variables) around.variables[name] = with_forward_slashes(value);
  const Environment stand_ins = {{"HOME", "USERPROFILE"},
                                 {"XDG_DATA_HOME", "APPDATA"},
                                 {"XDG_CONFIG_HOME", "APPDATA"},
                                 {"XDG_CACHE_HOME", "LOCALAPPDATA"}};
  for (const auto& [name, of_windows] : stand_ins)
    around.variables[name] = value_or_empty(around.variables, of_windows);
  around.variables["SYSTEMDRIVE"] += "/";
  return around;
}

}  // namespace rocmcheck
