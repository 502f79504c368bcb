#pragma once

#include "base/text.h"

// Paths on the machine under diagnosis, which need not be this one: plain text with forward slashes, also on Windows.
namespace rocmcheck {

inline bool has_drive(std::string_view path) {
  return path.size() > 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path[1] == ':' && path[2] == '/';
}

inline bool is_absolute(std::string_view path) { return path.starts_with('/') || has_drive(path); }

inline std::string path_in(std::string_view folder, std::string_view name) {
  // On Linux, "C:" can be the name of a folder.
  const bool is_on_linux = folder.starts_with('/') && !folder.starts_with("//");
  if (name.starts_with('/') || folder.empty() || (has_drive(name) && !is_on_linux)) return std::string(name);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

inline std::string file_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

inline std::string parent_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  const bool is_root = slash == 0 || (slash == 2 && has_drive(path));
  return std::string(path.substr(0, is_root ? slash + 1 : slash));
}

inline bool is_inside(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

inline std::string with_forward_slashes(std::string_view windows_path) { return replace_all(windows_path, "\\", "/"); }

inline std::string with_backslashes(std::string_view path) { return replace_all(path, "/", "\\"); }

// The absolute paths in a list such as Windows' PATH, without their quotes and final slashes.
inline Strings windows_path_list(std::string_view list) {
  Strings paths;
  for (const auto& entry : tokens(list, ";")) {
    const std::string path = with_forward_slashes(trim(entry, " \""));
    if (has_drive(path) || path.starts_with("//")) paths.push_back(path.ends_with('/') ? parent_of(path) : path);
  }
  return paths;
}

}  // namespace rocmcheck
