#pragma once

#include <string>

#include "base/json_codec.h"
#include "model/report.h"

namespace rocmcheck {

// Adds `status` and its `mark` to a part of a view.
Json with_status(Status status, Json fields);

// Fills an embedded template, which gets page.css as `style`.
std::string render_page(const std::string& template_path, const Json& view);

}  // namespace rocmcheck
