#include "kernels/data_folders.h"

#include "base/lists.h"
#include "catalog/targets.h"
#include "kernels/scan_file.h"

namespace rocmcheck {
namespace {

const Strings kSharedIndexes = {"TensileLibrary.dat", "TensileLibrary.dat.zlib", "TensileLibrary.yaml"};
const Strings kMiopenFiles = {"gfx*.db.txt", "gfx*.fdb.txt", "gfx*.fdb", "gfx*.db", "gfx*.kdb", "gfx*.model"};

uint64_t size_of(const Host& host, const std::string& path) { return host.stat(path).value_or(FileInfo{}).size; }

// "Kernels.so-000-gfx90a-xnack-.hsaco" names gfx90a:xnack-.
std::optional<TargetId> target_in_file_name(const std::string& name) {
  const size_t at = name.rfind("gfx");
  if (at == std::string::npos) return std::nullopt;
  const std::string spelling = name.substr(at, name.find_first_of("._", at) - at);
  return TargetId::parse(replace_all(replace_all(spelling, "-xnack", ":xnack"), "-sramecc", ":sramecc"));
}

// The files that one processor would use.
struct TensileSet {
  std::string index;
  std::map<TargetId, Strings> code;
};

// A subfolder named after a processor replaces the main folder for it.
std::map<std::string, TensileSet> tensile_sets(const Host& host, const std::string& folder, const Strings& names) {
  std::map<std::string, TensileSet> sets;
  const std::string* shared =
      first_where(names, [](const std::string& name) { return contains(kSharedIndexes, name); });
  for (const auto& name : names) {
    const auto target = target_in_file_name(name);
    if (!target) continue;
    const std::string& processor = target->processor;
    if (name.ends_with(".co") || name.ends_with(".hsaco"))
      sets[processor].code[*target].push_back(path_in(folder, name));
    const std::string stem = name.substr(0, name.find('.'));
    const bool is_index = (stem == "TensileLibrary_lazy_" + processor || stem == "TensileLibrary_" + processor) &&
                          matches_any({"*.dat", "*.dat.zlib", "*.yaml"}, name);
    if (is_index) sets[processor].index = path_in(folder, name);
  }
  for (auto& [processor, set] : sets) {
    if (set.index.empty() && shared != nullptr) set.index = path_in(folder, *shared);
  }
  for (const auto& name : names) {
    if (!name.starts_with("gfx") || name.find('.') != std::string::npos) continue;
    const std::string subfolder = path_in(folder, name);
    const std::string processor = name.substr(0, name.find('v'));  // gfx1250v0 stands for gfx1250.
    const auto files =
        filtered(host.list(subfolder).value_or(Strings{}), [](const auto& file) { return !file.starts_with("gfx"); });
    sets[processor] = tensile_sets(host, subfolder, files)[processor];
  }
  return sets;
}

// A folder holds thousands of files. One for each target is opened, to see that its header agrees with its name.
std::optional<BundleEntry> tensile_entry(const Host& host, const TargetId& named, const Strings& files,
                                         Strings& notes) {
  const Inventory sample = scan_file(host, files.front(), {});
  if (sample.error) reject("{}", *sample.error);
  if (sample.format == CodeFormat::none) reject("{}: not GPU code", files.front());
  const auto* code = first_where(sample.targets, [&](const TargetTotal& total) {
    return total.target.processor == named.processor || total.target.processor.starts_with("unknown");
  });
  if (code == nullptr) {
    notes.push_back(text("{} holds no {} code", file_name(files.front()), named.processor));
    return std::nullopt;
  }
  BundleEntry entry{.code = {named, code->versions.empty() ? 0 : code->versions.front()}};
  if (named.xnack == Feature::any) entry.code.target.xnack = code->target.xnack;
  for (const auto& file : files) entry.bytes += size_of(host, file);
  return entry;
}

std::vector<BundleEntry> tensile_entries(const Host& host, const std::string& folder, Strings& notes) {
  std::vector<BundleEntry> entries;
  for (const auto& [processor, set] : tensile_sets(host, folder, or_reject(host.list(folder)))) {
    if (set.index.empty() || set.code.empty()) {
      notes.push_back(text("{} has {}", processor, set.index.empty() ? "no index" : "an index and no code"));
      continue;
    }
    if (size_of(host, set.index) == 0) reject("{}: the index is empty", set.index);
    for (const auto& [target, files] : set.code) {
      if (const auto entry = tensile_entry(host, target, files, notes)) entries.push_back(*entry);
    }
  }
  return entries;
}

uint64_t tree_size(const Host& host, const std::string& path, int depth) {
  const auto names = host.list(path);
  if (!names || depth == 0) return names ? 0 : size_of(host, path);
  uint64_t bytes = 0;
  for (const auto& name : *names) bytes += tree_size(host, path_in(path, name), depth - 1);
  return bytes;
}

// The compute-unit count may follow the target with no separator, as in gfx90878.
std::optional<GfxTarget> miopen_target(const std::string& name) {
  const auto* known = first_where(known_targets(), [&](const auto& info) { return name.starts_with(info.name.str()); });
  return known == nullptr ? GfxTarget::parse(name.substr(0, name.find_first_of("_."))) : known->name;
}

template <class Read>
Inventory scan_folder(const Host& host, const std::string& folder, CodeFormat format, Read read_entries) {
  Inventory inventory{.path = folder, .format = format};
  if (!host.exists(folder)) {
    inventory.notes.emplace_back("the folder does not exist");
    return inventory;
  }
  const auto entries = parsing(folder, [&] { return read_entries(inventory.notes); });
  if (entries) add_bundle(inventory, *entries);
  if (!entries) inventory.error = entries.error().message;
  return inventory;
}

}  // namespace

Inventory scan_tensile(const Host& host, const std::string& folder) {
  return scan_folder(host, folder, CodeFormat::tensile,
                     [&](Strings& notes) { return tensile_entries(host, folder, notes); });
}

Inventory scan_aotriton(const Host& host, const std::string& folder) {
  return scan_folder(host, folder, CodeFormat::aotriton, [&](Strings& /*notes*/) {
    constexpr int kDepth = 3;
    std::vector<BundleEntry> entries;
    for (const auto& family : host.glob_in(folder, "amd-gfx*")) {
      const uint64_t bytes = tree_size(host, family, kDepth);
      if (bytes > 0) entries.push_back({.code = {{replace_all(file_name(family), "amd-", "")}}, .bytes = bytes});
    }
    return entries;
  });
}

Inventory scan_miopen(const Host& host, const std::string& folder) {
  return scan_folder(host, folder, CodeFormat::miopen, [&](Strings& /*notes*/) {
    std::vector<BundleEntry> entries;
    for (const auto& name : or_reject(host.list(folder))) {
      const auto target = matches_any(kMiopenFiles, name) ? miopen_target(name) : std::nullopt;
      if (target) entries.push_back({.code = {{target->str()}}, .bytes = size_of(host, path_in(folder, name))});
    }
    return entries;
  });
}

std::optional<Inventory> scan_data_folder(const Host& host, const std::string& folder) {
  const Strings names = host.list(folder).value_or(Strings{});
  const auto holds = [&](const Strings& globs) {
    return std::ranges::any_of(names, [&](const std::string& name) { return matches_any(globs, name); });
  };
  if (holds({"TensileLibrary*"}) || (holds({"gfx*"}) && !host.glob_in(folder, "gfx*/TensileLibrary*").empty())) {
    return scan_tensile(host, folder);
  }
  if (holds({"amd-gfx*"})) return scan_aotriton(host, folder);
  if (holds(kMiopenFiles)) return scan_miopen(host, folder);
  return std::nullopt;
}

}  // namespace rocmcheck
