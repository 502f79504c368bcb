#include "probes/caches.h"

#include "base/lists.h"
#include "formats/bytes.h"
#include "probes/permissions.h"

namespace rocmcheck {
namespace {

// A database is a whole number of pages of at least 512 bytes; an empty file is a new one.
bool is_damaged_database(const Host& host, const std::string& path) {
  const auto source = host.open(path);
  if (!source || (*source)->size() == 0) return false;
  return (*source)->size() % 512 != 0 || !Bytes(*source).starts_with("SQLite format 3");
}

CacheFolder probe_cache(const Host& host, const Process& process, CacheOwner owner, const char* variable,
                        const char* under_home) {
  const std::string home = process.home.empty() ? "/tmp" : process.home;
  CacheFolder cache{.owner = owner,
                    .variable = variable,
                    .path = value_of(process.environment, variable).value_or(path_in(home, under_home))};
  if (host.windows() != nullptr) cache.path = with_forward_slashes(cache.path);
  cache.exists = host.is_folder(cache.path);
  std::string nearest = cache.path;
  while (is_absolute(nearest) && parent_of(nearest) != nearest && !host.exists(nearest)) nearest = parent_of(nearest);
  if (!host.exists(nearest)) return cache;
  const Filesystem filesystem = host.filesystem(nearest).value_or(Filesystem{});
  cache.network_filesystem = filesystem.network_type;
  if (filesystem.read_only || !host.is_folder(nearest) || !may_read_and_write(host, process, nearest))
    cache.blocked_at = nearest;
  for (const char* pattern : {"*.ukdb", "*/*.ukdb", "*.udb"}) {
    for (const auto& database : host.glob_in(cache.path, pattern)) {
      if (is_damaged_database(host, database)) cache.damaged_files.push_back(database);
      if (!may_read_and_write(host, process, database)) cache.blocked_at = database;
    }
  }
  return cache;
}

bool is_ascii_cache(const CacheFolder& cache) {
  const auto is_ascii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  return cache.variable != "MIOPEN_CUSTOM_CACHE_DIR" || std::ranges::all_of(cache.path, is_ascii);
}

}  // namespace

std::vector<CacheFolder> probe_caches(const Host& host, const Process& process) {
  if (host.windows() != nullptr) {
    return {probe_cache(host, process, CacheOwner::miopen, "MIOPEN_USER_DB_PATH", ".miopen/db"),
            probe_cache(host, process, CacheOwner::miopen, "MIOPEN_CUSTOM_CACHE_DIR", ".miopen/cache"),
            probe_cache(host, process, CacheOwner::comgr, "AMD_COMGR_CACHE_DIR", "AppData/Local/comgr")};
  }
  return {probe_cache(host, process, CacheOwner::miopen, "MIOPEN_USER_DB_PATH", ".config/miopen"),
          probe_cache(host, process, CacheOwner::miopen, "MIOPEN_CUSTOM_CACHE_DIR", ".cache/miopen"),
          probe_cache(host, process, CacheOwner::comgr, "AMD_COMGR_CACHE_DIR", ".cache/comgr")};
}

void note_caches(const Host& host, const Process& process, Software& software) {
  software.caches = probe_caches(host, process);
  if (software.windows) software.windows->cache_path_is_ascii = std::ranges::all_of(software.caches, is_ascii_cache);
}

}  // namespace rocmcheck
