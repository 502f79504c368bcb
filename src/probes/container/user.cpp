#include "probes/container/user.h"

#include "base/lists.h"
#include "base/paths.h"

namespace rocmcheck {
namespace {

constexpr uint32_t kMayRead = 4;
constexpr uint32_t kMayRun = 1;

// Rows start with a name, a password and a number.
const Strings* row_named(const std::vector<Strings>& table, const std::string& name_or_number) {
  return first_where(table, [&](const Strings& row) { return row[0] == name_or_number || row[2] == name_or_number; });
}

uint32_t rights_to(const FileInfo& info, const Process& process) {
  if (process.uid == 0U) {
    const bool can_run = info.type == FileType::folder || (info.mode & 0111U) != 0;
    return can_run ? kMayRead | kMayRun : kMayRead;
  }
  if (info.uid == process.uid) return info.mode >> 6U;
  return contains(process.groups, info.gid) ? info.mode >> 3U : info.mode;
}

// The topmost one that cannot be entered. Empty if there is none.
std::string closed_folder(const Host& host, const Process& process, const std::string& real_folder) {
  std::string folder = "/";
  for (const auto& name : tokens(real_folder, "/")) {
    folder = path_in(folder, name);
    const auto info = host.stat(folder);
    if (info && (rights_to(*info, process) & kMayRun) == 0) return folder;
  }
  return {};
}

}  // namespace

bool become_user(const Host& host, const std::string& user, Process& process) {
  constexpr size_t kHomeColumn = 5;
  const Strings names = split(user, ':');
  const std::string name = names[0].empty() || names[0] == "root" ? "0" : names[0];
  const auto users = host.read_table("/etc/passwd");
  const Strings* row = row_named(users, name);
  const auto uid = parse_number<uint32_t>(row != nullptr ? (*row)[2] : name);
  if (!uid) return false;
  process.uid = uid;
  process.gid = row != nullptr ? parse_number<uint32_t>((*row)[3]).value_or(0) : 0;
  process.home = row != nullptr && row->size() > kHomeColumn ? (*row)[kHomeColumn] : "/";
  process.groups = row != nullptr ? host.groups_of(row->front()) : std::vector<uint32_t>{};
  if (names.size() > 1 && !names[1].empty()) {
    const auto groups = host.read_table("/etc/group");
    const Strings* group = row_named(groups, names[1]);
    const auto gid = parse_number<uint32_t>(group != nullptr ? (*group)[2] : names[1]);
    if (!gid) return false;
    process.gid = *gid;
    process.groups.clear();
  }
  add_once(process.groups, process.gid);
  return true;
}

std::optional<Obstacle> obstacle_to(const Host& host, const Process& process, const std::string& path, Use use) {
  const std::string real = host.real_path(path);
  const std::string folder = host.real_path(parent_of(path));
  const auto info = host.stat(path);
  if (!info && host.read_link(path_in(folder, file_name(path)))) return Obstacle{ObstacleKind::dangling, path, real};
  if (!info) return Obstacle{ObstacleKind::missing, path};
  for (const auto& way : {folder, parent_of(real)}) {
    const std::string closed = closed_folder(host, process, way);
    if (const auto its = host.stat(closed); its && !closed.empty())
      return Obstacle{ObstacleKind::closed, path, closed, its->mode, its->uid};
  }
  if ((rights_to(*info, process) & (use == Use::run ? kMayRun : kMayRead)) != 0) return std::nullopt;
  return Obstacle{use == Use::run ? ObstacleKind::not_executable : ObstacleKind::closed, path, real, info->mode,
                  info->uid};
}

}  // namespace rocmcheck
