#pragma once

#include <cstdint>
#include <string>

// Keeps a folder of cached files within a size. Another process may be doing the same, so failures are passed over.
namespace rocmcheck {

void mark_as_used(const std::string& path);

// Among the files whose names have that ending.
void remove_longest_unused(const std::string& folder, std::string_view ending, uint64_t most_bytes);

}  // namespace rocmcheck
