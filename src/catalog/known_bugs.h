#pragma once

#include "catalog/patterns.h"
#include "catalog/releases.h"
#include "model/action.h"
#include "model/check_id.h"

// Combinations of versions and hardware that are known to go wrong. configs/known-bugs/README.md explains the fields.
namespace rocmcheck {

ROCMCHECK_ENUM(Reach, most, some)

using VersionRanges = std::vector<VersionRange>;

struct KnownBug {
  CheckId check;  // That of its file.
  Strings targets;
  VersionRanges rocm;
  VersionRanges kernel;
  VersionRanges driver;
  VersionRanges torch;
  VersionRanges rocdxg;
  std::map<std::string, VersionRanges> packages;
  std::vector<uint64_t> mes_firmware;
  Strings libraries;
  Strings missing_libraries;
  Environment variables;
  size_t least_gpus = 0;
  bool rootless_with_some_gpus = false;
  bool beside_integrated = false;
  std::string log;
  bool without_cwsr_size = false;

  Reach reach = Reach::most;
  Strings messages;
  std::vector<Trouble> symptoms;
  Strings operators;

  std::string title;
  std::string fix;
  Environment set;
  std::vector<Need> needs;
  std::string source;
  ROCMCHECK_FIELDS(check, targets, rocm, kernel, driver, torch, rocdxg, packages, mes_firmware, libraries,
                   missing_libraries, variables, least_gpus, rootless_with_some_gpus, beside_integrated, log,
                   without_cwsr_size, reach, messages, symptoms, operators, title, fix, set, needs, source)
};

// The checks that report known bugs.
std::vector<CheckId> known_bug_checks();
// Each check's are parsed when they are first asked for.
const std::vector<KnownBug>& known_bugs(const CheckId& check);
bool has_known_bugs(const std::string& package);

}  // namespace rocmcheck
