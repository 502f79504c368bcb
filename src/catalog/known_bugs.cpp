#include "catalog/known_bugs.h"

#include "base/lists.h"
#include "catalog/config_file.h"

namespace rocmcheck {
namespace {

struct KnownBugsFile {
  std::vector<KnownBug> bug;
  ROCMCHECK_FIELDS(bug)
};

class Conditions {
 public:
  void require(bool holds, std::string evidence) {
    all_hold_ = all_hold_ && holds;
    evidence_.push_back(std::move(evidence));
  }

  // A kernel's ABI number and a nightly's date count as a further part of the version.
  void require_version(const std::vector<VersionRange>& ranges, std::string_view name, const std::string& spelling) {
    if (ranges.empty()) return;
    const auto version = Version::parse(replace_all(replace_all(spelling, "-", "."), ".dev", "."));
    const auto holds = [&](const VersionRange& range) { return range.holds(*version); };
    require(version && std::ranges::any_of(ranges, holds), text("{} {}", name, spelling));
  }

  std::optional<Strings> evidence() const { return all_hold_ ? std::optional(evidence_) : std::nullopt; }

 private:
  bool all_hold_ = true;
  Strings evidence_;
};

}  // namespace

const std::vector<KnownBug>& known_bugs() { return config_file<KnownBugsFile>("known-bugs.toml").bug; }

std::optional<Strings> evidence_of_bug(const KnownBug& bug, const Facts& facts, const Gpu& gpu) {
  const Software& software = facts.software;
  const auto spelled = [](const std::optional<Version>& version) { return version.value_or(Version()).str(); };
  Conditions conditions;
  conditions.require(gpu.target && matches_any(bug.targets, gpu.target->str()), gpu.str());
  conditions.require_version(bug.rocm, "ROCm", spelled(software.rocm_version()));
  conditions.require_version(bug.kernel, "Kernel", facts.system.wsl ? "" : facts.system.kernel);
  conditions.require_version(bug.torch, "PyTorch", software.torch ? software.torch->version : "");
  conditions.require_version(bug.rocdxg, "librocdxg", software.wsl ? spelled(software.wsl->rocdxg_version) : "");
  if (!bug.mes_firmware.empty()) {
    const uint64_t loaded = gpu.device ? gpu.device->mes_firmware.value_or(0) & 0xfffU : 0;
    conditions.require(contains(bug.mes_firmware, loaded), text("MES firmware {:#x}", loaded));
  }
  if (bug.without_cwsr_size) {
    conditions.require(gpu.node && !gpu.node->reports_cwsr_size, "Its KFD node reports no cwsr_size");
  }
  if (!bug.log.empty()) {
    const LogLine* line = facts.system.log ? first_with(*facts.system.log, &LogLine::pattern, bug.log) : nullptr;
    conditions.require(line != nullptr, line == nullptr ? "" : "Kernel log: " + line->content);
  }
  return conditions.evidence();
}

}  // namespace rocmcheck
