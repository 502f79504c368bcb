#pragma once

#include <variant>

#include "base/environment.h"
#include "base/reflection.h"
#include "os/file_edits.h"

// What `rocmcheck fix` does to a machine, with all that is needed to take it back. The journal is a list of these.
namespace rocmcheck {

struct FileChange {
  static constexpr std::string_view kKind = "file";
  std::string path;
  Content before;
  Content after;
  Strings new_folders;  // That it needs, from the outermost.
  bool needs_root = false;
  ROCMCHECK_FIELDS(path, before, after, new_folders, needs_root)
};

struct Move {
  static constexpr std::string_view kKind = "move";
  std::string from;
  std::string to;
  ROCMCHECK_FIELDS(from, to)
};

struct Membership {
  static constexpr std::string_view kKind = "membership";
  std::string user;
  std::string group;
  ROCMCHECK_FIELDS(user, group)
};

struct Installation {
  static constexpr std::string_view kKind = "installation";
  std::string environment;
  bool is_new = false;
  std::string backup;  // A folder that this makes.
  Strings parts;       // The entries of the environment that go there.
  // Their `after` is what the installer starts from, and then what it has left.
  std::vector<FileChange> project_files;
  std::vector<Strings> commands;
  ROCMCHECK_FIELDS(environment, is_new, backup, parts, project_files, commands)
};

// One of the variables of a Windows account.
struct AccountVariable {
  static constexpr std::string_view kKind = "account_variable";
  std::string name;
  std::optional<std::string> before;
  std::optional<std::string> after;
  ROCMCHECK_FIELDS(name, before, after)
};

using Change = std::variant<FileChange, Move, Membership, Installation, AccountVariable>;

ROCMCHECK_ENUM(RefreshKind, loader_cache, units, service)

// Makes the system notice a change. It is done again when that is taken back.
struct Refresh {
  RefreshKind kind = RefreshKind::loader_cache;
  std::string unit;
  bool is_user_unit = false;

  bool operator==(const Refresh&) const = default;
  ROCMCHECK_FIELDS(kind, unit, is_user_unit)
};

// It is applied whole, or taken back whole.
struct Step {
  std::string title;
  std::vector<Change> changes;
  std::vector<Refresh> refreshes;
  Environment retired;  // Variables that it takes out of profiles. Shells that are open still have them.
  bool is_finished = false;
  ROCMCHECK_FIELDS(title, changes, refreshes, retired, is_finished)
};

}  // namespace rocmcheck
