#pragma once

#include "catalog/releases.h"
#include "model/report.h"

namespace rocmcheck {

struct KnownBug {
  std::string check;
  Strings targets;
  std::vector<VersionRange> rocm;
  std::vector<VersionRange> kernel;
  std::vector<VersionRange> torch;
  std::vector<VersionRange> rocdxg;
  std::vector<uint64_t> mes_firmware;
  std::string log;
  bool without_cwsr_size = false;
  std::string title;
  std::string fix;
  Environment set;
  std::vector<Need> needs;
  std::string source;
  ROCMCHECK_FIELDS(check, targets, rocm, kernel, torch, rocdxg, mes_firmware, log, without_cwsr_size, title, fix, set,
                   needs, source)
};

const std::vector<KnownBug>& known_bugs();

// What this machine shows of each of the bug's conditions, or nothing unless all hold.
std::optional<Strings> evidence_of_bug(const KnownBug& bug, const Facts& facts, const Gpu& gpu);

}  // namespace rocmcheck
