#pragma once

#include "image/open_image.h"
#include "model/record.h"

namespace rocmcheck {

// Each target becomes a GPU of a machine that has this image's files, and starts as its container would. Without
// targets, the GPUs are those that the image has code for. Fails only for a --python that cannot be used.
Result<Record> inspect_image(const Image& image, const std::vector<TargetId>& targets, const std::string& python);

}  // namespace rocmcheck
