#pragma once

#include "base/environment.h"
#include "image/store.h"
#include "model/image.h"

namespace rocmcheck {

struct LayerReference {
  std::string name;    // In the store.
  std::string digest;  // Empty in a classic archive, which has only diff ids.
  uint64_t size = 0;
  std::string diff_id;
  std::string step;
};

struct Manifest {
  std::string platform;
  StartSettings start;
  Strings steps;  // All of its history, oldest first.
  std::vector<LayerReference> layers;
};

struct ImageChoice {
  Strings platform = {"linux", "amd64"};

  std::string tag;  // Where a store has several images.
};

// Finds the chosen image through any indexes, checking each document's digest. Throws BadInput.
Manifest read_manifest(Store& store, const ImageChoice& choice);

}  // namespace rocmcheck
