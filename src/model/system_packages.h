#pragma once

#include <map>

#include "base/reflection.h"
#include "base/version.h"

// AMD's packages as apt and dpkg know them.
namespace rocmcheck {

struct SystemPackage {
  std::string name;
  std::string version;
  std::string state;  // Such as "installed", "unpacked" or "half-configured".
  ROCMCHECK_FIELDS(name, version, state)
};

struct RocmRepository {
  std::string file;
  std::optional<Version> release;  // "latest" has none.
  std::string suite;
  ROCMCHECK_FIELDS(file, release, suite)
};

struct SystemPackages {
  std::vector<RocmRepository> repositories;
  std::vector<SystemPackage> cores;  // rocm-core, and rocm-core6.2.4 and the like, which lie side by side.
  std::vector<SystemPackage> unfinished;
  Strings missing_prerequisites;
  std::map<std::string, std::string> versions;  // Of those that are installed, by name.
  ROCMCHECK_FIELDS(repositories, cores, unfinished, missing_prerequisites, versions)
};

}  // namespace rocmcheck
