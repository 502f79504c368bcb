#pragma once

#include "host/host.h"
#include "model/facts.h"

namespace rocmcheck {

// The two folders in which MIOpen keeps SQLite databases.
std::vector<CacheFolder> probe_miopen_caches(const Host& host, const Process& process);

}  // namespace rocmcheck
