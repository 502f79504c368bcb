#pragma once

#include <string>
#include <string_view>

// Paths on the machine under diagnosis, which need not be this one: plain text with forward slashes.
namespace rocmcheck {

inline std::string path_in(std::string_view folder, std::string_view name) {
  if (name.starts_with('/') || folder.empty()) return std::string(name);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

inline std::string file_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

inline std::string parent_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

inline bool is_inside(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace rocmcheck
