#pragma once

#include "host/host.h"
#include "model/process.h"
#include "model/software.h"

namespace rocmcheck {

// The two folders in which MIOpen keeps SQLite databases, and the compiler's cache.
std::vector<CacheFolder> probe_caches(const Host& host, const Process& process);

// Puts them in `software`, with what follows from their paths.
void note_caches(const Host& host, const Process& process, Software& software);

}  // namespace rocmcheck
