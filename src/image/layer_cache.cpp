#include "image/layer_cache.h"

#include <cstring>

#include "base/json_codec.h"
#include "base/paths.h"
#include "host/host.h"
#include "image/streams.h"
#include "os/file_ages.h"
#include "os/files.h"
#include "os/process.h"
#include "os/sha256.h"

namespace rocmcheck {
namespace {

constexpr uint64_t kLargestCache = 1ULL << 30U;
constexpr std::string_view kEntryEnding = ".rocmcheck-layer";
constexpr size_t kSealSize = 64;

void pack_number(std::string& packed, uint64_t number) {
  packed.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void pack_text(std::string& packed, std::string_view bytes) {
  pack_number(packed, bytes.size());
  packed += bytes;
}

struct Unpacker {
  std::string_view rest;

  std::string_view take(uint64_t count) {
    if (count > rest.size()) reject("it ends early");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  template <class Number = uint64_t>
  Number number() {
    uint64_t value = 0;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return static_cast<Number>(value);
  }

  std::string words() { return std::string(take(number())); }

  std::shared_ptr<const FileDigest> digest() {
    auto pieces = number();
    if (pieces == 0) return nullptr;
    FileDigest read;
    for (; pieces > 0; --pieces) {
      const auto offset = number();
      read.pieces[offset] = words();
    }
    if (!read.pieces.contains(0)) reject("a file has no start");
    if (const std::string inventory = words(); !inventory.empty())
      read.inventory = decode<Inventory>(parse_json(inventory));
    return std::make_shared<FileDigest>(std::move(read));
  }
};

// Also over the key, so that an entry under another's name is foreign.
std::string seal_of(const std::string& key, std::string_view packed) {
  return Sha256().add(key).add(packed).hex_digest();
}

// Any change of the readers or of the catalog can change what is learnt, so the version is the whole program.
std::string version_of_reader() {
  Sha256 hash;
  const Chunks program = chunks_of(Bytes(or_reject(live_host()->open(own_executable()))));
  drain(watched(program, [&](std::string_view chunk) { hash.add(chunk); }));
  return hash.hex_digest();
}

}  // namespace

std::string pack_layer(const Layer& layer) {
  std::string packed;
  pack_text(packed, layer.blob_digest);
  pack_text(packed, layer.diff_id);
  for (const LayerEntry& entry : layer.entries) {
    pack_text(packed, entry.path);
    pack_text(packed, entry.link);
    for (const uint64_t number : {entry.size, uint64_t{entry.mode}, static_cast<uint64_t>(entry.type),
                                  uint64_t{entry.uid}, uint64_t{entry.gid}})
      pack_number(packed, number);
    pack_number(packed, entry.digest ? entry.digest->pieces.size() : 0);
    if (!entry.digest) continue;
    for (const auto& [offset, piece] : entry.digest->pieces) {
      pack_number(packed, offset);
      pack_text(packed, piece);
    }
    pack_text(packed, entry.digest->inventory ? dump_json(encode(*entry.digest->inventory)) : "");
  }
  return packed;
}

Layer unpack_layer(std::string_view packed) {
  Unpacker reader{packed};
  Layer layer{reader.words(), reader.words()};
  while (!reader.rest.empty()) {
    LayerEntry entry{.path = reader.words(),
                     .link = reader.words(),
                     .size = reader.number(),
                     .mode = reader.number<uint32_t>(),
                     .type = reader.number<TarType>(),
                     .uid = reader.number<uint32_t>(),
                     .gid = reader.number<uint32_t>()};
    entry.digest = reader.digest();
    layer.entries.push_back(std::move(entry));
  }
  return layer;
}

LayerCache::LayerCache(std::string folder) : folder_(std::move(folder)), reader_(version_of_reader()) {
  or_reject(make_folders(folder_));
}

std::string LayerCache::key_of(const std::string& blob_digest) const {
  return Sha256().add(reader_).add(blob_digest).hex_digest() + std::string(kEntryEnding);
}

std::shared_ptr<const Layer> LayerCache::find(const std::string& blob_digest) {
  const std::string key = key_of(blob_digest);
  const std::string path = path_in(folder_, key);
  const auto layer = parsing(path, [&] {
    const std::string entry = read_all(chunks_of(Bytes(or_reject(live_host()->open(path)))), kLargestCache);
    const std::string_view packed = std::string_view(entry).substr(std::min(kSealSize, entry.size()));
    if (!entry.starts_with(seal_of(key, packed))) reject("it is damaged");
    return std::make_shared<const Layer>(unpack_layer(packed));
  });
  if (!layer) return nullptr;
  mark_as_used(path);
  const std::scoped_lock lock(mutex_);
  found_.insert(blob_digest);
  return *layer;
}

Result<void> LayerCache::keep(const Layer& layer) {
  if (const std::scoped_lock lock(mutex_); found_.contains(layer.blob_digest)) return {};
  const std::string key = key_of(layer.blob_digest);
  const std::string packed = pack_layer(layer);
  return write_atomically(path_in(folder_, key), seal_of(key, packed) + packed);
}

void LayerCache::trim() const { remove_longest_unused(folder_, kEntryEnding, kLargestCache); }

}  // namespace rocmcheck
