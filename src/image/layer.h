#pragma once

#include <deque>

#include "image/file_digest.h"

namespace rocmcheck {

struct LayerEntry {
  std::string path;  // Absolute, without dots.
  std::string link;
  std::shared_ptr<const FileDigest> digest;
  uint64_t size = 0;
  uint32_t mode = 0;
  TarType type = TarType::other;
  uint32_t uid = 0;
  uint32_t gid = 0;
};

struct Layer {
  std::string blob_digest;  // Of the bytes as stored: "sha256:..."
  std::string diff_id;      // Of the tar archive inside.
  std::deque<LayerEntry> entries;
};

// More than that many stored bytes could honestly expand to.
uint64_t expansion_limit(uint64_t stored_size);

// Reads a layer once, to its end. Throws BadInput.
Layer read_layer(Chunks blob, uint64_t stored_size);

}  // namespace rocmcheck
