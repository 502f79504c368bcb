#pragma once

#include "base/result.h"

namespace rocmcheck {

Strings downloadable_datasets();

// Into a folder of its name inside `cache`, which appears only when every file has its checksum. Gives that folder.
// An empty `mirror` means the usual one.
Result<std::string> download_dataset(const std::string& name, const std::string& mirror, const std::string& cache,
                                     bool shows_progress);

}  // namespace rocmcheck
