#include "fixes/installations.h"

#include <set>

#include "base/lists.h"
#include "base/paths.h"
#include "fixes/file_changes.h"
#include "fixes/own_files.h"
#include "os/file_system.h"
#include "os/files.h"
#include "os/helper_program.h"
#include "os/windows_system.h"

namespace rocmcheck {
namespace {

const Strings kLinkedParts = {"bin", "lib", "lib64", "libexec", "include", "share", "man"};
// Installers do write into these.
const Strings kCopiedParts = {"etc", "conda-meta", "pyvenv.cfg", "uv-receipt.toml", "pipx_metadata.json"};
constexpr std::string_view kFolderBeside = ".rocmcheck-undo";

// On Windows, a folder cannot be moved while a program in it runs, and rocmcheck itself may lie in Scripts.
Strings windows_parts(const Strings& roots) {
  Strings parts = {"Lib", "Include", "Library", "share"};
  for (const auto& root : roots) {
    for (const auto& name : list_folder(path_in(root, "Scripts")).value_or(Strings{})) {
      if (lower(name) != "rocmcheck.exe") add_once(parts, "Scripts/" + name);
    }
  }
  return parts;
}

// `roots` are the environment, and any backup of it.
Strings all_parts(const Strings& roots) {
  Strings parts = this_windows() != nullptr ? windows_parts(roots) : kLinkedParts;
  append(parts, kCopiedParts);
  return parts;
}

// It gets this name only once it is whole, and before the installer starts.
std::string saved_folder(const Installation& installation) { return path_in(installation.backup, "before"); }
std::string displaced_folder(const Installation& installation) { return path_in(installation.backup, "displaced"); }
std::string listing_file(const Installation& installation) { return path_in(installation.backup, "files-after"); }

Result<void> save_environment(const Installation& installation) {
  const std::string draft = path_in(installation.backup, "saving");
  // The way back must need no new folder, since the disk may be full by then.
  for (const auto& folder : {draft, displaced_folder(installation)}) {
    if (auto made = make_folders(this_windows() != nullptr ? path_in(folder, "Scripts") : folder); !made) return made;
  }
  for (const auto& part : installation.parts) {
    const std::string from = path_in(installation.environment, part);
    const Copying how = contains(kCopiedParts, part) ? Copying::contents : Copying::hard_links;
    if (auto copied = copy_tree(from, path_in(draft, part), how); !copied) return copied;
  }
  return move_entry(draft, saved_folder(installation));
}

// One line a file, but for those that using the environment, or another fix, changes. A sync can write
// the same files anew, so their times do not count.
std::set<std::string> listing_of(const Installation& installation) {
  const Strings ignored = {
      "*.pyc",           "*/__pycache__/*",         "*/.lock", "*/conda-meta/pixi", "*/conda-meta/history",
      "*/conda-meta/.*", text("*/{}", kStartupFile)};
  std::set<std::string> listing;
  for (const auto& part : installation.is_new ? Strings{""} : all_parts({installation.environment})) {
    for (const TreeEntry& file : list_tree(path_in(installation.environment, part))) {
      if (matches_any(ignored, file.path)) continue;
      // A sync rewrites the project's own metadata, with the requirements that the fix has added.
      const uint64_t size = has_text(file.path, ".dist-info/") ? 0 : file.size;
      listing.insert(text("{}\t{}", printable(file.path), size));
    }
  }
  return listing;
}

Result<void> run_installer(Installation& installation) {
  for (const FileChange& file : installation.project_files) {
    if (auto written = write_change(file); !written) return written;
  }
  for (const Strings& command : installation.commands) {
    if (auto ran = run_to_success(command, Output::shown); !ran) return ran;
  }
  for (FileChange& file : installation.project_files) {
    const auto left = read_content(file.path);
    if (!left) return failure(left.error());
    file.after = *left;
  }
  return write_atomically(listing_file(installation), join(listing_of(installation), "\n"));
}

// Each part is either still in the backup or back in its place, so this can be repeated after a kill.
Result<void> swap_parts(const Installation& installation, const std::string& displaced) {
  if (installation.is_new) {
    if (!has_entry(installation.environment)) return {};
    return move_entry(installation.environment, path_in(displaced, "environment"));
  }
  if (auto made = make_folders(installation.environment); !made) return made;
  for (const auto& part : all_parts({installation.environment, saved_folder(installation)})) {
    const std::string saved = path_in(saved_folder(installation), part);
    const std::string current = path_in(installation.environment, part);
    const bool is_saved = has_entry(saved);
    if (!is_saved && contains(installation.parts, part)) continue;
    Result<void> moved = has_entry(current) ? move_entry(current, path_in(displaced, part)) : Result<void>();
    if (moved && is_saved) moved = move_entry(saved, current);
    if (!moved) return moved;
  }
  return {};
}

Result<void> restore_project_files(const Installation& installation, const std::string& displaced) {
  for (const FileChange& file : installation.project_files) {
    const auto found = read_content(file.path);
    if (!found) return failure(found.error());
    const std::string copy = path_in(displaced, file_name(file.path));
    if (*found && *found != file.before && !has_entry(copy)) {
      // A full disk must not stand in the way of what frees it.
      (void)write_atomically(copy, **found);
    }
    if (auto restored = restore_file(file, *found); !restored) return restored;
  }
  return {};
}

}  // namespace

Strings parts_of_environment(const std::string& environment) {
  return filtered(all_parts({environment}),
                  [&](const std::string& part) { return has_entry(path_in(environment, part)); });
}

std::string backup_folder(const std::string& environment, const std::string& journal_folder) {
  const std::string home = are_on_one_filesystem(environment, journal_folder)
                               ? path_in(journal_folder, "environments")
                               : path_in(parent_of(environment), kFolderBeside);
  // Several environments of one plan may all be called .venv.
  return free_name(path_in(home, text("{:08x}", static_cast<uint32_t>(std::hash<std::string>()(environment)))));
}

Result<void> install(Installation& installation) {
  return save_environment(installation).and_then([&] { return run_installer(installation); });
}

std::optional<std::string> why_it_must_stay(const Installation& installation) {
  if (!has_entry(listing_file(installation)) || !has_entry(saved_folder(installation)))
    return text("The backup of {} is gone, so its packages stay as they are.", installation.environment);
  if (has_entry(parent_of(installation.environment))) return std::nullopt;
  return text("{} is gone. Its old packages are in {}, which you can delete.", installation.environment,
              installation.backup);
}

Strings changes_since(const Installation& installation) {
  if (!has_entry(installation.environment)) return {};
  const Strings rows = lines(read_content(listing_file(installation)).value_or(Content()).value_or(""));
  const std::set<std::string> then(rows.begin(), rows.end());
  const std::set<std::string> now = listing_of(installation);
  Strings differing;
  for (const auto& row : then) {
    if (!now.contains(row)) differing.push_back("-" + split(row, '\t').front());
  }
  for (const auto& row : now) {
    if (!then.contains(row)) differing.push_back("+" + split(row, '\t').front());
  }
  // Packages tell more than their thousands of files.
  std::ranges::stable_partition(differing, [](const std::string& line) { return line.ends_with("-info/METADATA"); });
  constexpr size_t kMostShown = 12;
  if (const size_t count = differing.size(); count > kMostShown) {
    differing.resize(kMostShown);
    differing.push_back(text("and {} more", count - kMostShown));
  }
  if (!differing.empty()) differing.insert(differing.begin(), installation.environment + " has changed since:");
  return differing;
}

Result<std::string> restore_environment(const Installation& installation, bool keeps_displaced) {
  std::string displaced = displaced_folder(installation);
  if (has_entry(saved_folder(installation))) {
    const auto restored = swap_parts(installation, displaced)
                              .and_then([&] { return restore_project_files(installation, displaced); })
                              .and_then([&] { return remove_tree(saved_folder(installation)); });
    if (!restored) return failure(restored.error());
  }
  if (keeps_displaced && !list_tree(displaced).empty()) return displaced;
  if (const auto removed = remove_tree(installation.backup); !removed) return failure(removed.error());
  remove_folder_if_empty(parent_of(installation.backup));
  return "";
}

}  // namespace rocmcheck
