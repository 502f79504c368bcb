#pragma once

#include "model/report.h"

// A report's answer, in a sentence or two. For a failure, it names the first cause.
namespace rocmcheck {

std::string headline(const Report& report);

}  // namespace rocmcheck
