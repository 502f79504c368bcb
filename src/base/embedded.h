#pragma once

#include <span>
#include <string_view>

// Files compiled into the program by cmake/Embed.cmake, so that the binary stands alone.
namespace rocmcheck {

struct EmbeddedFile {
  std::string_view path;  // From the top of the source tree.
  std::string_view content;
};

std::span<const EmbeddedFile> embedded_files();

// Empty if there is no such file.
inline std::string_view embedded_file(std::string_view path) {
  for (const auto& file : embedded_files()) {
    if (file.path == path) return file.content;
  }
  return {};
}

}  // namespace rocmcheck
