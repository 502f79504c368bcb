#include "catalog/known_bugs.h"

#include <gmock/gmock.h>

#include "catalog/targets.h"
#include "support/findings.h"
#include "support/machine.h"

namespace rocmcheck {
namespace {

std::string version_within(const VersionRanges& ranges, const std::string& otherwise) {
  if (ranges.empty()) return otherwise;
  const Version version = ranges.front().from.value_or(Version{0, 1});
  if (version.size() < 4) return version.str();
  return text("{}-{}", version.first_parts(3), version.part(3));
}

std::string target_among(const Strings& globs) {
  if (globs.empty()) return "gfx1030";
  const auto fits = [&](const TargetInfo& info) { return matches_any(globs, info.name.str()); };
  return filtered(known_targets(), fits).at(0).name.str();
}

void give_software(Machine& machine, const KnownBug& bug, const std::string& target) {
  const std::string rocm = version_within(bug.rocm, "6.3");
  Software& software = machine.wheel({target}, Version::parse(rocm).value()).software();
  software.torch->version = text("{}+rocm{}", version_within(bug.torch, "2.7.1"), rocm);
  for (const auto& [name, ranges] : bug.packages)
    software.python->packages.push_back({.name = name, .version = version_within(ranges, "1.0")});
  for (const auto& family : bug.libraries) software.stack.libraries.push_back({.path = "/lib/" + family + ".so"});
  for (const auto& name : bug.missing_libraries) software.stack.unopened_libraries.push_back({.name = name});
  for (const auto& [name, glob] : bug.variables) machine.env(name, replace_all(glob, "*", "1"));
  if (!bug.rocdxg.empty()) software.wsl = {.rocdxg_version = Version::parse(version_within(bug.rocdxg, ""))};
}

Machine machine_with(const KnownBug& bug) {
  Machine machine;
  const std::string target = target_among(bug.targets);
  for (size_t i = 0; i < std::max<size_t>(bug.least_gpus, bug.rootless_with_some_gpus ? 2 : 1); ++i) {
    Gpu& gpu = machine.gpu(target).last_gpu();
    gpu.node->reports_cwsr_size = !bug.without_cwsr_size;
    if (!bug.mes_firmware.empty()) gpu.device.emplace().mes_firmware = bug.mes_firmware.front();
  }
  if (bug.beside_integrated) machine.gpu("gfx1036");
  give_software(machine, bug, target);
  LinuxPlatform& platform = machine.platform();
  platform.system.kernel = version_within(bug.kernel, "6.8.0");
  platform.driver.version = version_within(bug.driver, "");
  if (!bug.log.empty()) platform.system.log = {{bug.log, "a line"}};
  if (bug.rootless_with_some_gpus) {
    platform.system.container = {.rootless = true};
    machine.last_gpu().node->render.access = Access::absent;
  }
  if (bug.check.area() == "wsl") machine.record.inspection.platform = WslPlatform{platform.system, true, true};
  if (bug.check.area() == "windows") machine.record.inspection.platform = WindowsPlatform{};
  return machine;
}

std::string all_said_by(const Report& report, const CheckId& check) {
  return join(mapped(filtered(report.findings, [&](const Finding& one) { return one.id == check; }), said_in), "\n");
}

TEST(KnownBugs, EachIsReportedOnAMachineThatMeetsItsConditionsAndNotOnAHealthyOne) {
  size_t count = 0;
  const Report healthy_report = healthy().passive();
  for (const CheckId& check : known_bug_checks()) {
    for (const KnownBug& bug : known_bugs(check)) {
      ++count;
      EXPECT_THAT(all_said_by(machine_with(bug).passive({.only = {check.str()}}), check),
                  testing::HasSubstr(bug.title));
    }
    EXPECT_THAT(ids_with(healthy_report, Status::warn), testing::Not(testing::Contains(check.str())));
  }
  EXPECT_GE(count, 60U);
}

}  // namespace
}  // namespace rocmcheck
