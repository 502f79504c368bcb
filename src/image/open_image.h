#pragma once

#include "host/host.h"
#include "image/image_host.h"
#include "image/manifest.h"

namespace rocmcheck {

struct Image {
  Manifest manifest;
  std::shared_ptr<const Host> files;
  std::shared_ptr<const ImageHost> layered;  // The same, unless the source is a root folder.
};

struct ReadOptions {
  ImageChoice choice;
  std::string cache_folder;
  Seconds idle_limit{60};  // For a registry.
};

// `source` is a file, a folder, "-", or a reference with one of skopeo's prefixes. Nothing is run, and only the cache
// is written.
Result<Image> open_image(const std::string& source, const ReadOptions& options, const ReadProgress& progress);

}  // namespace rocmcheck
