#include "os/file_ages.h"

#include <filesystem>
#include <map>

namespace rocmcheck {
namespace {

std::filesystem::path from_utf8(std::string_view path) { return std::u8string(path.begin(), path.end()); }

}  // namespace

void mark_as_used(const std::string& path) {
  std::error_code error;
  std::filesystem::last_write_time(from_utf8(path), std::filesystem::file_time_type::clock::now(), error);
}

void remove_longest_unused(const std::string& folder, std::string_view ending, uint64_t most_bytes) {
  std::error_code error;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> newest_first;
  for (const auto& entry : std::filesystem::directory_iterator(from_utf8(folder), error)) {
    if (entry.path().native().ends_with(from_utf8(ending).native()))
      newest_first.emplace(entry.last_write_time(error), entry.path());
  }
  uint64_t total = 0;
  for (const auto& [time, path] : newest_first) {
    const uint64_t size = std::filesystem::file_size(path, error);
    if (!error && (total += size) > most_bytes) std::filesystem::remove(path, error);
  }
}

}  // namespace rocmcheck
