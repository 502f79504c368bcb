#pragma once

#include "host/bytes.h"

namespace rocmcheck {

enum class Compression : uint8_t { deflate, zstd };

// Streams one compressed frame, reading no more of it than is asked for. Throws BadInput.
class Decompressor {
 public:
  // Deflate may be wrapped as zlib or as gzip.
  static std::unique_ptr<Decompressor> open(Compression compression, Bytes input);
  virtual ~Decompressor() = default;

  // Fewer bytes than asked means that the frame has ended.
  std::string next(size_t count);
  uint64_t consumed() const { return consumed_; }

 protected:
  struct Step {
    size_t read = 0;
    size_t written = 0;
    bool ended = false;
  };

  explicit Decompressor(Bytes input) : input_(std::move(input)) {}
  virtual Step step(std::string_view input, char* output, size_t room) = 0;

 private:
  Bytes input_;
  std::string buffer_;
  size_t buffer_used_ = 0;
  uint64_t consumed_ = 0;
  bool ended_ = false;
};

// The whole of a file, gunzipped if it is gzip. Throws BadInput, also past `limit` bytes.
std::string read_plain_or_gzipped(const Host& host, const std::string& path, size_t limit);

// The content of a frame, expanded only as far as it is read.
Bytes expanded(Compression compression, const Bytes& frame, uint64_t expanded_size);

}  // namespace rocmcheck
