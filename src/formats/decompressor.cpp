#include "formats/decompressor.h"

#include "formats/stream_source.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
constexpr std::string_view kXzMagic = "\3757zX";
constexpr std::string_view kBzip2Magic = "BZh9";

// Small, because often only the start of a frame is wanted.
constexpr size_t kInputPiece = 32 << 10;
constexpr size_t kOutputPiece = 256 << 10;

// A stream may start with a skippable frame, whose first half byte is free.
bool starts_as_zstd(std::string_view head) {
  if (head.starts_with(kZstdMagic)) return true;
  return head.size() >= kZstdMagic.size() && (static_cast<uint8_t>(head[0]) >> 4U) == 5 &&
         head.substr(1).starts_with("\x2a\x4d\x18");
}

Chunks all_frames(Compression compression, Chunks source) {
  const auto reader = std::make_shared<Decompressor>(compression, std::move(source));
  return [reader, output = std::string(kOutputPiece, '\0')]() mutable {
    while (true) {
      const size_t size = reader->read_some(output.data(), output.size());
      if (size > 0 || !reader->start_next_frame()) return std::string_view(output.data(), size);
    }
  };
}

}  // namespace

Decompressor::Decompressor(Compression compression, Chunks source)
    : compression_(compression), source_(std::move(source)), codec_(Codec::open(compression)) {}

Decompressor::Decompressor(Compression compression, const Bytes& input)
    : Decompressor(compression, in_pieces(input, kInputPiece)) {}

size_t Decompressor::read_some(char* output, size_t room) {
  while (codec_) {
    if (input_.empty()) input_ = source_();
    const Codec::Step step = codec_->step(input_, output, room);
    input_.remove_prefix(step.read);
    consumed_ += step.read;
    if (step.ended) codec_.reset();
    if (step.written > 0) return step.written;
    if (step.read == 0 && !step.ended) reject("truncated: the compressed data ends early");
  }
  return 0;
}

std::string Decompressor::next(size_t count) {
  std::string output(count, '\0');
  size_t written = 0;
  while (written < count && codec_) written += read_some(&output[written], count - written);
  output.resize(written);
  return output;
}

bool Decompressor::start_next_frame() {
  while (input_.find_first_not_of('\0') == std::string_view::npos) {
    input_ = source_();
    if (input_.empty()) return false;
  }
  input_.remove_prefix(input_.find_first_not_of('\0'));
  codec_ = Codec::open(compression_);
  return true;
}

bool is_compressed(std::string_view head) { return head.starts_with(kGzipMagic) || starts_as_zstd(head); }

Chunks decompressed(Chunks source) {
  std::string head;
  source = peeked(std::move(source), kZstdMagic.size(), head);
  if (head.starts_with(kGzipMagic)) return all_frames(Compression::gzip, std::move(source));
  if (starts_as_zstd(head)) return all_frames(Compression::zstd, std::move(source));
  if (head == kXzMagic || head == kBzip2Magic)
    reject("it is compressed with xz or bzip2; pipe it through that program first");
  return source;
}

std::string plain_or_gunzipped(const Bytes& file, size_t limit) {
  // The third byte names the method, and makes it less likely that a plain file matches.
  if (file.starts_with("\x1f\x8b\x08"))
    return read_all(all_frames(Compression::gzip, in_pieces(file, kInputPiece)), limit);
  if (file.size() > limit) reject("larger than {}", byte_size(limit));
  return file.read(0, file.size(), "the file");
}

Bytes expanded(Compression compression, const Bytes& frame, uint64_t expanded_size) {
  return Bytes(stream_source(expanded_size, [=]() -> Stream {
    const auto reader = std::make_shared<Decompressor>(compression, frame);
    return [reader](size_t count) { return reader->next(count); };
  }));
}

}  // namespace rocmcheck
