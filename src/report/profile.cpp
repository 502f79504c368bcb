#include "report/profile.h"

#include <cmath>

#include "base/lists.h"
#include "checks/peers.h"
#include "model/record.h"
#include "model/setup.h"
#include "report/applications.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

// The one value, or each with its GPUs.
std::string spread_over_gpus(const std::map<std::string, std::vector<GpuIndex>>& by_value) {
  if (by_value.size() == 1) return by_value.begin()->first;
  const auto spell = [](const auto& entry) { return text("{} on GPU {}", entry.first, number_ranges(entry.second)); };
  return join(mapped(by_value, spell), "; ");
}

void add_hardware(const Report& report, const Setup& setup, Environment& traits) {
  traits["GPUs"] = join(
      mapped(alike_gpus(report), [](const auto& entry) { return text("{} x {}", entry.second.size(), entry.first); }));
  std::map<std::string, std::map<std::string, std::vector<GpuIndex>>> of_cards;
  for (const Gpu& gpu : setup.gpus) {
    for (const auto& [trait, value] : traits_of_card(setup, gpu)) of_cards[trait][value].push_back(gpu.index);
  }
  for (const auto& [trait, by_value] : of_cards) traits[trait] = spread_over_gpus(by_value);
  if (setup.system != nullptr && !setup.system->kernel_parameters.empty())
    traits["Kernel parameters"] = join(setup.system->kernel_parameters, " ");
}

void add_packages(const Setup& setup, Environment& traits) {
  if (setup.system != nullptr) {
    for (const auto& [name, version] : setup.system->packages.versions) traits["System package " + name] = version;
  }
  if (const auto& python = setup.software.python) {
    for (const Package& package : python->packages) {
      if (package.name != "torch") traits["Package " + package.name] = package.version;
    }
  }
}

void add_variables(const Setup& setup, Environment& traits) {
  // These differ between jobs and logins on one machine.
  const Strings incidental = {"PATH", "HOME", "SHELL", "SUDO_USER", "*_JOB_ID", "*_JOBID"};
  for (const auto& [name, value] : setup.environment) {
    if (!matches_any(incidental, name)) traits["Variable " + name] = value;
  }
}

void add_findings(const Report& report, Profile& profile) {
  std::map<std::string, std::map<std::string, std::vector<GpuIndex>>> by_check;
  for (const Finding& finding : report.findings) {
    if (!other_application(report, finding).empty()) continue;
    auto& gpus = by_check[finding.id.str()][name_of(finding.status)];
    if (finding.gpu) gpus.push_back(*finding.gpu);
  }
  for (const auto& [id, statuses] : by_check) profile.traits["Check " + id] = spread_over_gpus(statuses);
  for (const ApplicationEntry& row : report.applications) {
    if (!row.is_main)
      profile.traits["Application " + row.name] = trim(text("{} {}", name_of(row.verdict), describe(row)));
  }
  for (const FindingGroup& group : grouped_findings(report, Status::warn)) {
    const Finding& finding = *group.finding;
    if (!finding.waiver) profile.problems.push_back({finding.status, finding.id, group.gpus, finding.title});
  }
}

void add_timings(const Report& report, std::map<std::string, Timing>& timings) {
  const auto note = [&](const std::string& work, Timing timing) {
    if (!(timing.seconds > 0) || !std::isfinite(timing.seconds)) return;
    if (report.gpus.size() < 2) timing.gpu.reset();
    if (timing.seconds > timings[work].seconds) timings[work] = timing;
  };
  for (const WorkloadEntry& workload : report.workloads) {
    if (workload.on_gpu)
      note(text("{} on {} data", workload.name, workload.data), {workload.on_gpu->seconds, workload.gpu});
  }
  note("the large matrix product", {report.overview.slowest_product_seconds.value_or(0)});
  for (const CollectiveEntry& entry : report.collectives) {
    if (entry.bus_bytes_per_second)
      note(text("a terabyte of {} across {} GPUs", entry.check.name(), entry.ranks),
           {1e12 / *entry.bus_bytes_per_second});
  }
  constexpr double kWarmSeconds = 60;
  for (const SoakEntry& entry : report.soak) {
    for (const auto& [dtype, gflops] : entry.gflops)
      note(text("a petaflop of {} in the soak", dtype), {1e6 / gflops, entry.gpu, entry.seconds >= kWarmSeconds});
  }
}

}  // namespace

Profile profile_of(const Report& report, std::string name) {
  Profile profile{.name = std::move(name),
                  .traits = {{"Verdict", report.run.complete ? name_of(report.verdict) : "incomplete"},
                             {"Level", name_of(report.run.level)}},
                  .verdict = report.run.complete ? report.verdict : std::max(report.verdict, Status::error)};
  for (const auto& entry : report.overview.versions) profile.traits.insert(entry);
  const Setup setup(report.record->request, report.record->inspection);
  add_hardware(report, setup, profile.traits);
  add_packages(setup, profile.traits);
  add_variables(setup, profile.traits);
  add_findings(report, profile);
  add_timings(report, profile.timings);
  return profile;
}

}  // namespace rocmcheck
