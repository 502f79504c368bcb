#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "formats/chunks.h"

struct archive;

namespace rocmcheck {

enum class TarType : uint8_t { file, folder, symbolic_link, hard_link, other };

struct TarEntry {
  std::string path;
  TarType type = TarType::other;
  uint32_t mode = 0;
  uint64_t size = 0;
  std::string link;
  uint32_t uid = 0;
  uint32_t gid = 0;
  bool is_sparse = false;
};

// Reads an uncompressed tar stream once, front to back. Everything here throws BadInput.
class TarReader {
 public:
  // `skip` passes over up to that many bytes without reading them, and says how many it did.
  explicit TarReader(Chunks source, std::function<uint64_t(uint64_t)> skip = nullptr);
  TarReader(const TarReader&) = delete;
  TarReader& operator=(const TarReader&) = delete;
  ~TarReader() = default;

  std::optional<TarEntry> next_entry();
  // Where the content of the entry just read starts.
  uint64_t offset() const;
  // The next bytes of the current entry.
  std::string_view next_chunk();
  std::string rest_of_entry();

 private:
  void check(int status);

  Chunks source_;
  std::function<uint64_t(uint64_t)> skip_;
  std::exception_ptr source_failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  uint64_t size_ = 0;
  uint64_t position_ = 0;
  uint64_t block_start_ = 0;
  std::string_view block_;
};

}  // namespace rocmcheck
