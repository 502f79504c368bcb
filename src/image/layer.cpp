#include "image/layer.h"

#include "base/lists.h"
#include "formats/decompressor.h"
#include "image/streams.h"
#include "os/sha256.h"

namespace rocmcheck {
namespace {

constexpr size_t kMostEntries = 5'000'000;
constexpr size_t kLongestPath = 4096;
constexpr uint64_t kMostKeptBytes = 512 << 20;
constexpr uint64_t kMostSparseBytes = 2ULL << 30U;

std::string clean_path(const std::string& path) {
  if (path.size() > kLongestPath) reject("a path is longer than {} bytes", kLongestPath);
  std::string clean;
  clean.reserve(path.size() + 1);
  for (size_t start = 0; start < path.size();) {
    const std::string_view part = std::string_view(path).substr(start, path.find('/', start) - start);
    start += part.size() + 1;
    if (part == "..") {
      if (clean.empty()) reject("the path {} leads out of the image", path);
      clean.erase(clean.rfind('/'));
    } else if (!part.empty() && part != ".") {
      clean.append("/").append(part);
    }
  }
  return clean.empty() ? "/" : clean;
}

uint64_t kept_bytes(const LayerEntry& entry) {
  uint64_t bytes = entry.path.size() + entry.link.size();
  if (entry.digest) {
    for (const auto& [offset, piece] : entry.digest->pieces) bytes += piece.size();
  }
  return bytes;
}

[[noreturn]] void refuse_bomb(uint64_t stored_size) {
  reject("it expands {} to more than {}, like a decompression bomb", byte_size(stored_size),
         byte_size(expansion_limit(stored_size)));
}

// Go's reader, and so Docker, lets the last file end without the zeros that fill its block.
Chunks padded_to_block(Chunks tar) {
  constexpr size_t kBlock = 512;
  return [tar = std::move(tar), zeros = std::string(kBlock, '\0'), size = uint64_t{0}]() mutable {
    std::string_view chunk = tar();
    if (chunk.empty() && size > kBlock) chunk = std::string_view(zeros).substr(0, (kBlock - (size % kBlock)) % kBlock);
    size += chunk.size();
    return chunk;
  };
}

std::deque<LayerEntry> read_entries(const Chunks& tar, uint64_t stored_size) {
  std::deque<LayerEntry> entries;
  uint64_t announced = 0;
  uint64_t sparse = 0;
  uint64_t kept = 0;
  TarReader reader(tar);
  const Chunks content = [&] { return reader.next_chunk(); };
  while (auto entry = reader.next_entry()) {
    // Such as the lastlog of a user with a high number. Its holes take no room, and no time unless they are read.
    const bool is_passed_over = entry->is_sparse && entry->size > kMostSparseBytes - sparse;
    if (!is_passed_over) (entry->is_sparse ? sparse : announced) += entry->size;
    if (announced > expansion_limit(stored_size)) refuse_bomb(stored_size);
    entry->path = clean_path(entry->path);
    if (entry->type == TarType::hard_link) entry->link = clean_path(entry->link);
    auto digest = entry->type == TarType::file && !is_passed_over ? digest_file(*entry, content) : nullptr;
    kept +=
        kept_bytes(entries.emplace_back(LayerEntry{std::move(entry->path), std::move(entry->link), std::move(digest),
                                                   entry->size, entry->mode, entry->type, entry->uid, entry->gid}));
    if (entries.size() > kMostEntries || kept > kMostKeptBytes)
      reject("it has more than {} files, or {} of names and metadata", kMostEntries, byte_size(kMostKeptBytes));
  }
  return entries;
}

}  // namespace

uint64_t expansion_limit(uint64_t stored_size) {
  constexpr uint64_t kAlwaysAllowed = 64ULL << 30U;
  // A little over what gzip makes of zeros, which is how Docker stores a sparse file.
  constexpr uint64_t kLargestRatio = 1100;
  return std::max(kAlwaysAllowed, std::min(stored_size, UINT64_MAX / kLargestRatio) * kLargestRatio);
}

Layer read_layer(Chunks blob, uint64_t stored_size) {
  Sha256 stored;
  Sha256 expanded;
  uint64_t expanded_size = 0;
  std::string head;
  blob = peeked(std::move(blob), 4, head);
  const bool is_plain = !is_compressed(head);
  if (!is_plain) blob = watched(std::move(blob), [&](std::string_view chunk) { stored.add(chunk); });
  // One thread decompresses while this one hashes and reads. A single stored chunk can expand for seconds.
  const Chunks plain = read_ahead(interruptible(decompressed(std::move(blob))));
  const Chunks tar = watched(plain, [&](std::string_view chunk) {
    expanded.add(chunk);
    if ((expanded_size += chunk.size()) > expansion_limit(stored_size)) refuse_bomb(stored_size);
  });
  auto entries = read_entries(padded_to_block(tar), stored_size);
  drain(tar);
  return {"sha256:" + (is_plain ? expanded : stored).hex_digest(), "sha256:" + expanded.hex_digest(),
          std::move(entries)};
}

}  // namespace rocmcheck
