#pragma once

#include "base/json_codec.h"
#include "model/report.h"

// The page's matrix of GPUs: a row for each card, with its readings and its status in each area. Null without a GPU.
namespace rocmcheck {

Json gpus_view(const Report& report);

}  // namespace rocmcheck
