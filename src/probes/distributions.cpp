#include "probes/distributions.h"

#include <set>

#include "base/lists.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

// As normalised names, of distributions and of the folders that they fill.
const Strings kNoExtensions = {"torch",     "torchgen",       "functorch", "nvidia*", "rocm",
                               "rocm-sdk*", "amd-*-device-*", "*triton*",  "pycache"};

bool is_shared_library(std::string_view path) {
  return path.ends_with(".so") || has_text(path, ".so.") || path.ends_with(".pyd") || path.ends_with(".dll");
}

// pip renames what it is about to remove, and leaves it so if it is interrupted.
bool is_pips_leftover(const std::string& entry) { return entry.starts_with('~'); }

// An upgrade can leave the old metadata beside the new. Between folders, the first on the path wins.
bool supersedes(const Package& later, const Package& earlier) {
  return later.folder == earlier.folder && Version::parse(later.version) > Version::parse(earlier.version);
}

// From "vllm-0.9.dist-info", "vllm-0.9-py3.12.egg-info", "vllm.egg-info" or "vllm-0.9-py3.12.egg/EGG-INFO".
std::optional<Installed> distribution_at(const Host& host, const std::string& folder, const std::string& entry) {
  if (!entry.ends_with(".dist-info") && !entry.ends_with(".egg-info") && entry != "EGG-INFO") return std::nullopt;
  const std::string named = entry == "EGG-INFO" ? file_name(folder) : entry;
  const Strings parts = split(named.substr(0, named.rfind('.')), '-');
  Installed found{{.name = normalised_package_name(parts[0]), .folder = folder}, path_in(folder, entry)};
  if (parts.size() > 1) {
    found.package.version = parts[1];
  } else {
    const std::string description = host.read_text(path_in(found.metadata, "PKG-INFO"));
    found.package.version =
        value_or_empty(parse_pairs(description.substr(0, description.find("\n\n")), ':'), "Version");
  }
  return found;
}

// Finds the libraries that no installer has listed: those of eggs, of editable installs, and of mere copies.
class LibrarySearch {
 public:
  LibrarySearch(const Host& host, std::vector<Installed> installed) : host_(host), installed_(std::move(installed)) {
    for (size_t i = 0; i < installed_.size(); ++i) {
      owners_.emplace(installed_[i].package.name, i);
      if (!matches_any(kNoExtensions, installed_[i].package.name)) read_record(i);
    }
  }

  void search(const std::string& site) {
    const Strings entries = host_.list(site).value_or(Strings{});
    const bool is_standard_library = contains(entries, "os.py") || file_name(site) == "lib-dynload";
    if (is_standard_library) return;
    for (const auto& entry : entries) {
      if (matches_glob("__editable__*_finder.py", entry)) follow_finder(path_in(site, entry));
      if (!listed_.contains(entry) && !is_pips_leftover(entry)) add_module(path_in(site, entry));
    }
  }

  std::vector<Installed> result() && { return std::move(installed_); }

 private:
  // Each line is a path within site-packages, a hash and a size.
  void read_record(size_t index) {
    Installed& owner = installed_[index];
    const std::string record = host_.read(path_in(owner.metadata, "RECORD")).value_or("");
    for (std::string_view rest = record; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      const std::string_view path = line.substr(0, line.find(','));
      const std::string_view top = path.substr(0, path.find('/'));
      if (!listed_.contains(top)) listed_.emplace(top);
      // What a wheel vendors in NAME.libs is only loaded through its own libraries.
      if (is_shared_library(path) && !top.ends_with(".libs"))
        owner.libraries.push_back(path_in(owner.package.folder, path));
    }
    for (const auto& module : tokens(host_.read_text(path_in(owner.metadata, "top_level.txt"))))
      owners_.emplace(normalised_package_name(module), index);
  }

  // It holds a line such as: MAPPING = {'vllm': '/src/vllm/vllm'}
  void follow_finder(const std::string& finder) {
    for (const auto& line : lines(host_.read_text(finder))) {
      if (!line.starts_with("MAPPING")) continue;
      for (const auto& word : tokens(line, "'")) {
        // Python doubles the backslashes.
        const std::string path = host_.windows() != nullptr ? replace_all(word, "\\\\", "/") : word;
        if (is_absolute(path)) add_module(path);
      }
    }
  }

  // "flash_attn_2_cuda" belongs to flash-attn.
  std::optional<size_t> owner_of(std::string module) const {
    while (!owners_.contains(module)) {
      if (!has_text(module, "-")) return std::nullopt;
      module.erase(module.rfind('-'));
    }
    return owners_.at(module);
  }

  void add_module(const std::string& path) {
    const std::string entry = file_name(path);
    const std::string name = normalised_package_name(entry.substr(0, entry.find('.')));
    const bool is_library = entry.ends_with(".so") || entry.ends_with(".pyd");
    if ((has_text(entry, ".") && !is_library) || matches_any(kNoExtensions, name) || !searched_.insert(name).second)
      return;
    auto owner = owner_of(name);
    // PYTHONPATH can name a folder full of data.
    if (!owner && !is_library && !host_.exists(path_in(path, "__init__.py"))) return;
    const Strings found = is_library ? Strings{path} : libraries_under(path);
    if (found.empty()) return;
    if (!owner) {
      owner = installed_.size();
      installed_.push_back({{.name = name, .folder = parent_of(path)}});
    }
    append(installed_[*owner].libraries, found);
  }

  Strings libraries_under(const std::string& top) const {
    constexpr size_t kMostFolders = 2000;
    Strings libraries;
    Strings folders = {top};
    for (size_t next = 0; next < std::min(folders.size(), kMostFolders); ++next) {
      const std::string folder = folders[next];
      for (const auto& name : host_.list(folder).value_or(Strings{})) {
        const std::string path = path_in(folder, name);
        if (is_shared_library(name)) libraries.push_back(path);
        const bool may_be_package = !has_text(name, ".") && name != "__pycache__" && name != "build";
        if (may_be_package && !host_.read_link(path)) folders.push_back(path);
      }
    }
    return libraries;
  }

  const Host& host_;
  std::vector<Installed> installed_;
  std::map<std::string, size_t> owners_;  // By the name of a distribution or of one of its modules.
  std::set<std::string, std::less<>> listed_;
  std::set<std::string> searched_;
};

// Only the markers that say "on Linux" are understood. A requirement with any other may not apply.
bool always_applies(const std::string& marker) {
  const Strings known = {"platform_system", "sys_platform", "platform_machine", "linux", "x86_64", "==", "and"};
  return std::ranges::all_of(tokens(lower(marker), " \"'()\r"),
                             [&](const auto& word) { return contains(known, word); });
}

// From "torch[opt] (>=2.8,<2.9) ; marker".
std::optional<Requirement> parse_requirement(const std::string& line) {
  const Strings parts = split(line, ';');
  if (parts.size() > 1 && !always_applies(parts[1])) return std::nullopt;
  const std::string compact = join(tokens(parts[0], " ()\r"), "");
  const size_t specifier = compact.find_first_of("=<>!~");
  if (specifier == std::string::npos || has_text(compact, "@")) return std::nullopt;
  const std::string name = compact.substr(0, std::min(specifier, compact.find('[')));
  return Requirement{normalised_package_name(name), compact.substr(specifier)};
}

}  // namespace

std::vector<Installed> list_distributions(const Host& host, const Strings& site_folders) {
  std::vector<Installed> installed;
  std::map<std::string, size_t> places;
  for (const auto& folder : site_folders) {
    for (const auto& entry : host.list(folder).value_or(Strings{})) {
      auto found = is_pips_leftover(entry) ? std::nullopt : distribution_at(host, folder, entry);
      if (!found) continue;
      const auto [place, is_new] = places.emplace(found->package.name, installed.size());
      if (is_new) {
        installed.push_back(std::move(*found));
      } else if (supersedes(found->package, installed[place->second].package)) {
        installed[place->second] = std::move(*found);
      }
    }
  }
  return installed;
}

std::vector<Installed> with_libraries(const Host& host, const Strings& site_folders, std::vector<Installed> installed) {
  LibrarySearch search(host, std::move(installed));
  for (const auto& folder : site_folders) search.search(folder);
  return std::move(search).result();
}

std::vector<Requirement> read_requirements(const Host& host, const Installed& installed) {
  constexpr std::string_view kField = "Requires-Dist:";
  if (installed.metadata.empty()) return {};
  Strings stated;
  for (const auto& line : lines(host.read_text(path_in(installed.metadata, "METADATA")))) {
    if (line.starts_with(kField)) stated.push_back(line.substr(kField.size()));
  }
  // An egg lists those that always hold before its first heading.
  const std::string of_egg = host.read_text(path_in(installed.metadata, "requires.txt"));
  if (!of_egg.starts_with('[')) append(stated, lines(of_egg.substr(0, of_egg.find("\n["))));
  std::vector<Requirement> requirements;
  for (const auto& line : stated) {
    if (host.windows() != nullptr && has_text(line, ";")) continue;
    if (const auto requirement = parse_requirement(line)) requirements.push_back(*requirement);
  }
  return requirements;
}

}  // namespace rocmcheck
