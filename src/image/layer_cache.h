#pragma once

#include <mutex>
#include <set>

#include "image/layer.h"

// What was learnt of layers, in a folder that runs may share. Several threads may use it.
namespace rocmcheck {

class LayerCache {
 public:
  // Makes the folder. Throws BadInput.
  explicit LayerCache(std::string folder);

  // Null if no whole entry of this very program is there.
  std::shared_ptr<const Layer> find(const std::string& blob_digest);

  // Only for a layer whose digests were verified. What cannot be written costs a later run time, and nothing else.
  Result<void> keep(const Layer& layer);

  // Removes the entries that were used longest ago, down to the bound.
  void trim() const;

 private:
  std::string key_of(const std::string& blob_digest) const;

  std::string folder_;
  std::string reader_;
  std::mutex mutex_;
  std::set<std::string> found_;
};

std::string pack_layer(const Layer& layer);

// Throws BadInput.
Layer unpack_layer(std::string_view packed);

}  // namespace rocmcheck
