#pragma once

#include "base/seconds.h"
#include "image/layer.h"
#include "image/layer_cache.h"
#include "os/input_stream.h"

// The places that an image can be read from. Everything here throws BadInput.
namespace rocmcheck {

// Told of stored bytes as they are read, from several threads, and of how many more there will be.
struct ReadProgress {
  std::function<void(uint64_t)> on_read = [](uint64_t) {};
  std::function<void(uint64_t)> on_expected = [](uint64_t) {};
  std::function<void(const std::string&)> on_setback = [](const std::string&) {};  // One that does not end the reading.
};

constexpr size_t kLargestDocument = 8 << 20;

// Named as in an archive: "index.json", "blobs/sha256/...".
class Store {
 public:
  virtual ~Store() = default;
  virtual std::optional<std::string> document(const std::string& name) = 0;
  // skopeo checks the documents itself, and hands them over rewritten.
  virtual bool keeps_digests() const { return true; }
  // Where known before it is read.
  virtual std::optional<uint64_t> size_of(const std::string& name) = 0;
  // Null if it is missing. Several threads may call this.
  virtual std::shared_ptr<const Layer> layer(const std::string& name, uint64_t stated_size) = 0;
};

std::unique_ptr<Store> folder_store(const std::string& folder, const ReadProgress& progress);
// A tar file, compressed or not.
std::unique_ptr<Store> archive_store(const std::string& path, LayerCache* cache, const ReadProgress& progress);
// An archive that can be read only once: every layer in it is read as it comes, unless the cache has it.
std::unique_ptr<Store> stream_store(InputStream stream, LayerCache* cache, const ReadProgress& progress);
// A docker:// reference, blob by blob and with no copy on disk.
std::unique_ptr<Store> skopeo_store(const std::string& reference, const Strings& platform, Seconds idle_limit,
                                    const ReadProgress& progress);

Chunks counted(Chunks source, const ReadProgress& progress);

}  // namespace rocmcheck
