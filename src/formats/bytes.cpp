#include "formats/bytes.h"

#include <algorithm>
#include <functional>

namespace rocmcheck {
namespace {

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(std::string content) : content_(std::move(content)) {}
  uint64_t size() const override { return content_.size(); }
  std::string read(uint64_t offset, size_t count) const override { return content_.substr(offset, count); }

 private:
  std::string content_;
};

}  // namespace

std::shared_ptr<const ByteSource> source_in_memory(std::string content) {
  return std::make_shared<MemorySource>(std::move(content));
}

Bytes Bytes::slice(uint64_t offset, uint64_t count, std::string_view what) const {
  if (offset > size_ || count > size_ - offset) reject("truncated or corrupt: {} runs past the end", what);
  Bytes part = *this;
  part.start_ += offset;
  part.size_ = count;
  return part;
}

Bytes Bytes::from(uint64_t offset, std::string_view what) const {
  return slice(offset, size_ - std::min(offset, size_), what);
}

std::string Bytes::read(uint64_t offset, uint64_t count, std::string_view what) const {
  constexpr uint64_t kLargestRead = 256 << 20;
  const Bytes part = slice(offset, count, what);
  if (count > kLargestRead) reject("{} is larger than {}", what, byte_size(kLargestRead));
  return source_->read(part.start_, count);
}

std::string Bytes::peek(uint64_t offset, size_t count) const {
  return offset >= size_ ? "" : source_->read(start_ + offset, std::min<uint64_t>(count, size_ - offset));
}

bool Bytes::holds(std::string_view wanted) const {
  const std::boyer_moore_horspool_searcher searcher(wanted.begin(), wanted.end());
  constexpr size_t kPiece = 1 << 20;
  for (uint64_t offset = 0; offset < size_; offset += kPiece) {
    const std::string piece = peek(offset, kPiece + wanted.size());
    if (std::search(piece.begin(), piece.end(), searcher) != piece.end()) return true;
  }
  return false;
}

}  // namespace rocmcheck
