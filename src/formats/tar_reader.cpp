#include "formats/tar_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <utility>

namespace rocmcheck {
namespace {

TarType type_of(archive_entry* entry) {
  if (archive_entry_hardlink(entry) != nullptr) return TarType::hard_link;
  const auto type = archive_entry_filetype(entry);
  if (type == AE_IFLNK) return TarType::symbolic_link;
  if (type == AE_IFDIR) return TarType::folder;
  return type == AE_IFREG ? TarType::file : TarType::other;
}

std::string or_empty(const char* words) { return words == nullptr ? "" : words; }

}  // namespace

TarReader::TarReader(Chunks source, std::function<uint64_t(uint64_t)> skip)
    : source_(std::move(source)), skip_(std::move(skip)), archive_(archive_read_new(), archive_read_free) {
  archive_read_support_format_tar(archive_.get());
  archive_read_support_format_empty(archive_.get());
  const auto read = [](archive*, void* data, const void** buffer) -> la_ssize_t {
    auto* self = static_cast<TarReader*>(data);
    try {
      const std::string_view chunk = self->source_();
      *buffer = std::to_address(chunk.begin());
      return std::ssize(chunk);
    } catch (...) {
      // An exception must not pass through C.
      self->source_failure_ = std::current_exception();
      return -1;
    }
  };
  const auto pass_over = [](archive*, void* data, la_int64_t count) -> la_int64_t {
    const auto* self = static_cast<TarReader*>(data);
    return self->skip_ ? static_cast<la_int64_t>(self->skip_(static_cast<uint64_t>(count))) : 0;
  };
  check(archive_read_open2(archive_.get(), this, nullptr, read, pass_over, nullptr));
}

uint64_t TarReader::offset() const { return static_cast<uint64_t>(archive_filter_bytes(archive_.get(), 0)); }

// A warning is a name that the C locale cannot spell, and its bytes are kept.
void TarReader::check(int status) {
  if (source_failure_) std::rethrow_exception(source_failure_);
  if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY)
    reject("not a whole tar archive: {}", or_empty(archive_error_string(archive_.get())));
}

std::optional<TarEntry> TarReader::next_entry() {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  check(status);
  if (status == ARCHIVE_EOF) return std::nullopt;
  size_ = static_cast<uint64_t>(archive_entry_size(entry));
  position_ = block_start_ = 0;
  block_ = {};
  const TarType type = type_of(entry);
  return TarEntry{or_empty(archive_entry_pathname(entry)),
                  type,
                  archive_entry_perm(entry),
                  size_,
                  or_empty(type == TarType::hard_link ? archive_entry_hardlink(entry) : archive_entry_symlink(entry)),
                  static_cast<uint32_t>(archive_entry_uid(entry)),
                  static_cast<uint32_t>(archive_entry_gid(entry)),
                  archive_entry_sparse_count(entry) > 0};
}

std::string_view TarReader::next_chunk() {
  static const std::string hole(1 << 16, '\0');
  while (block_.empty() && position_ >= block_start_ && position_ < size_) {
    const void* data = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(archive_.get(), &data, &size, &offset);
    check(status);
    block_start_ = status == ARCHIVE_EOF ? size_ : static_cast<uint64_t>(offset);
    if (status != ARCHIVE_EOF) block_ = {static_cast<const char*>(data), size};
  }
  // A sparse file leaves gaps between its blocks.
  const std::string_view chunk =
      position_ < block_start_ ? std::string_view(hole).substr(0, block_start_ - position_) : std::exchange(block_, {});
  position_ += chunk.size();
  return chunk;
}

std::string TarReader::rest_of_entry() {
  std::string content;
  for (auto chunk = next_chunk(); !chunk.empty(); chunk = next_chunk()) content += chunk;
  return content;
}

}  // namespace rocmcheck
