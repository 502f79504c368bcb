#pragma once

#include <map>

#include "base/reflection.h"

// What is known of a container image beyond its files.
namespace rocmcheck {

struct ImageLayer {
  std::string digest;
  std::string step;  // The build step that made it.
  ROCMCHECK_FIELDS(digest, step)
};

// Numbers are positions in the list of layers.
struct FileOrigin {
  size_t layer = 0;
  std::optional<size_t> replaced;  // The layer whose file of that name it took the place of.
  ROCMCHECK_FIELDS(layer, replaced)
};

struct ImageFacts {
  std::string platform;
  std::vector<ImageLayer> layers;
  std::map<std::string, FileOrigin> origins;          // Of the files that findings can name.
  std::map<std::string, size_t> removed;              // ROCm's libraries that a later layer deleted.
  std::map<std::string, std::string> variable_steps;  // The build step that last set each GPU variable.
  std::map<std::string, uint64_t> target_bytes;

  bool lists_targets = false;  // None were asked for, so the GPUs are the ones that it has code for.
  ROCMCHECK_FIELDS(platform, layers, origins, removed, variable_steps, target_bytes, lists_targets)
};

}  // namespace rocmcheck
