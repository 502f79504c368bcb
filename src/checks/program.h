#pragma once

#include "model/watch.h"

namespace rocmcheck {

// "Called from train.py:12, on cuda:0, by rank 1"
std::string site_line(const CallSite& site);

}  // namespace rocmcheck
