#include "host/host.h"

#include "base/lists.h"
#include "formats/decompressor.h"

namespace rocmcheck {

bool Host::is_file(const std::string& path) const {
  const auto info = stat(path);
  return info && info->type == FileType::regular;
}

bool Host::is_folder(const std::string& path) const {
  const auto info = stat(path);
  return info && info->type == FileType::folder;
}

std::string Host::read_text(const std::string& path) const {
  std::string content = read(path).value_or("");
  // Some kernels pad the files of amdgpu with NULs.
  std::erase(content, '\0');
  return trim(content);
}

std::optional<uint64_t> Host::read_number(const std::string& path) const {
  const std::string digits = read_text(path);
  return parse_number<uint64_t>(digits, digits.starts_with("0x") ? 16 : 10);
}

Strings Host::glob(const std::string& pattern) const {
  // On Windows, that would be the root of whichever drive is the current one.
  return windows() != nullptr ? Strings{} : glob_in("/", pattern);
}

Strings Host::glob_in(const std::string& folder, const std::string& pattern) const {
  Strings found = {folder};
  for (const auto& part : tokens(pattern, "/")) {
    Strings deeper;
    for (const auto& parent : found) {
      if (part.find_first_of("*?") == std::string::npos) {
        if (exists(path_in(parent, part))) deeper.push_back(path_in(parent, part));
        continue;
      }
      for (const auto& name : list(parent).value_or(Strings{})) {
        const bool matches = windows() != nullptr ? matches_glob(lower(part), lower(name)) : matches_glob(part, name);
        if (matches) deeper.push_back(path_in(parent, name));
      }
    }
    found = std::move(deeper);
  }
  return found;
}

std::string Host::real_path(const std::string& path) const {
  return resolve_links(path, [this](const std::string& step) { return read_link(step); });
}

std::string resolve_links(const std::string& path, const LinkReader& read_link) {
  constexpr int kMostLinks = 40;
  Strings ahead = tokens(path, "/");
  std::string resolved = "/";
  int links = 0;
  while (!ahead.empty()) {
    const std::string part = ahead.front();
    ahead.erase(ahead.begin());
    if (part == "..") resolved = parent_of(resolved);
    if (part == "." || part == "..") continue;
    std::string step = path_in(resolved, part);
    const auto target = read_link(step);
    if (!target) {
      resolved = std::move(step);
      continue;
    }
    if (++links > kMostLinks) return {};
    if (target->starts_with('/')) resolved = "/";
    const Strings parts = tokens(*target, "/");
    ahead.insert(ahead.begin(), parts.begin(), parts.end());
  }
  return resolved;
}

std::vector<Strings> Host::read_table(const std::string& path) const {
  constexpr size_t kFewestColumns = 4;
  const auto rows = mapped(lines(read_text(path)), [](const std::string& line) { return split(line, ':'); });
  return filtered(rows, [](const Strings& row) { return row.size() >= kFewestColumns; });
}

std::optional<std::string> Host::group_name(uint32_t gid) const {
  for (const auto& row : read_table("/etc/group")) {
    if (parse_number<uint32_t>(row[2]) == gid) return row[0];
  }
  return std::nullopt;
}

std::vector<uint32_t> Host::groups_of(const std::string& user) const {
  std::vector<uint32_t> groups;
  for (const auto& row : read_table("/etc/group")) {
    const auto gid = parse_number<uint32_t>(row[2]);
    if (gid && contains(tokens(row[3], ","), user)) groups.push_back(*gid);
  }
  return groups;
}

std::string read_plain_or_gzipped(const Host& host, const std::string& path, size_t limit) {
  return plain_or_gunzipped(Bytes(or_reject(host.open(path))), limit);
}

}  // namespace rocmcheck
