#include "report/wording.h"

#include "base/lists.h"
#include "checks/table.h"
#include "report/applications.h"
#include "report/other_folders.h"

namespace rocmcheck {
namespace {

std::string ran_line(const Report& report) {
  Strings names;
  Strings devices;
  Strings data;
  for (const WorkloadEntry& workload : report.workloads) {
    add_once(names, workload.name);
    add_once(data, workload.data);
    if (workload.on_gpu && !workload.device.is_cpu()) add_once(devices, workload.device.str());
  }
  std::string line = text("Level {}: {} passed.", name_of(report.run.level),
                          count_of(static_cast<size_t>(report.summary.pass), "check"));
  if (report.overview.is_image) return line + " Only the image's files and settings were read.";
  const bool any_computed = first_with(report.applications, &ApplicationEntry::has_computed, true) != nullptr;
  if (names.empty()) return any_computed || !report.soak.empty() ? line : line + " No workload ran.";
  constexpr size_t kNamedDevices = 4;
  line += text(" {} ran on the CPU", join(names));
  if (devices.empty()) {
    line += " only";
  } else {
    line += " and " + (devices.size() > kNamedDevices ? count_of(devices.size(), "GPU") : join(devices));
  }
  line += text(", with {} data", join(data, " and "));
  if (report.workloads.front().remedied) line += text(", under {}", report.overview.tested_under);
  return line + ".";
}

// "numerics (11 checks)" for many of one area.
std::string list_ids(const std::vector<CheckId>& ids) {
  constexpr size_t kNamed = 2;
  Strings parts;
  for (const auto& id : ids) {
    const std::string area = id.area();
    const size_t siblings = filtered(ids, [&](const CheckId& other) { return other.area() == area; }).size();
    add_once(parts, siblings > kNamed ? text("{} ({} checks)", area, siblings) : id.str());
  }
  return join(parts);
}

}  // namespace

Strings scope_lines(const Report& report) {
  std::vector<std::pair<std::string, std::vector<CheckId>>> by_reason;
  for (const Finding& finding : report.findings) {
    if (finding.status != Status::skip || !other_application(report, finding).empty()) continue;
    auto* entry = first_where(by_reason, [&](const auto& one) { return one.first == finding.title; });
    add_once((entry != nullptr ? *entry : by_reason.emplace_back(finding.title, std::vector<CheckId>{})).second,
             finding.id);
  }
  Strings said = {ran_line(report)};
  if (const Finding* watched = first_with(report.findings, &Finding::id, "program.watched"_check)) {
    said.clear();
    if (watched->status == Status::pass) said = {watched->title + "."};
    for (const auto& line : said.empty() ? Strings{} : watched->evidence) said.push_back(line + ".");
  }
  if (report.verdict < Status::error && report.environment.verified == Verified::workloads)
    said.emplace_back(
        "Your program has other shapes. To hold it against the CPU too: rocmcheck verify -- python train.py");
  if (const Finding* listed = first_with(report.findings, &Finding::id, "image.targets"_check);
      listed != nullptr && listed->status == Status::pass) {
    said.push_back(text("{}. {}", listed->title,
                        join(mapped(listed->evidence, [](const std::string& line) { return line + "."; }), " ")));
  }
  const auto was_only_read = [](const ApplicationEntry& one) {
    return !one.is_main && !one.has_computed && one.verdict != Status::skip;
  };
  if (std::ranges::any_of(report.applications, was_only_read) && !report.overview.tested_all_applications)
    said.emplace_back(
        "The applications that were found were read, not run. To test them, give --app NAME or --all-apps.");
  const auto is_shortened = [](const ApplicationEntry& one) { return is_inside(one.path, kHiddenFolder); };
  if (std::ranges::any_of(report.applications, is_shortened))
    said.push_back(
        text("{} stands for folders that were left out for posting. A terminal, --app NAME or --no-redact gives "
             "commands that run.",
             kHiddenFolder));
  for (const auto& [dtype, factor] : report.overview.tolerances)
    said.push_back(text("A policy multiplied the error bounds of {} by {:g}.", dtype, factor));
  if (!report.target_bytes.empty()) {
    const auto cost = [](const auto& entry) { return text("{} {}", entry.first, byte_size(entry.second)); };
    said.push_back(text("GPU code by target, uncompressed: {}.", join(mapped(report.target_bytes, cost))));
  }
  for (const auto& [reason, ids] : by_reason) said.push_back(text("Skipped {}: {}.", list_ids(ids), reason));
  if (const auto& knowledge = report.knowledge) {
    said.push_back(text("Judged by what was known on {}.", knowledge->date));
    if (knowledge->rocm_is_newer)
      said.back() +=
          text(" That ends at ROCm {}, and this one is newer: look for a later rocmcheck.", knowledge->newest_rocm);
  }
  return said;
}

std::string number_ranges(const std::vector<GpuIndex>& numbers) {
  Strings ranges;
  for (size_t first = 0; first < numbers.size();) {
    size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1].value - 1 == numbers[last].value) ++last;
    ranges.push_back(first == last ? text("{}", numbers[first]) : text("{}-{}", numbers[first], numbers[last]));
    first = last + 1;
  }
  return join(ranges);
}

std::string describe_need(Need need) {
  if (need == Need::root) return "root";
  return need == Need::login ? "a new login" : "a reboot";
}

std::string needs_phrase(const Fix& fix) {
  return fix.needs.empty() ? "" : text("Needs {}.", join(mapped(fix.needs, describe_need), " and "));
}

std::string score_of(const TrainingEntry& training) {
  if (training.accuracy) return text("{:.2f} %", 100 * *training.accuracy);
  return training.prediction ? text("{:.4f}", *training.prediction) : "-";
}

std::string describe(const GpuEntry& gpu) {
  Strings details = {gpu.target.value_or("unknown target")};
  if (gpu.effective_target && gpu.effective_target != gpu.target) details.front() += " as " + *gpu.effective_target;
  if (gpu.memory_bytes) details.push_back(byte_size(*gpu.memory_bytes));
  if (gpu.partition) details.emplace_back("partition");
  return text("{} ({})", gpu.name, join(details));
}

std::string describe(const Waiver& waiver) {
  return text("Waived{}: {}", waiver.expires ? " until " + *waiver.expires : "", waiver.reason);
}

std::vector<std::pair<std::string, std::string>> setup_facts(const Report& report) {
  constexpr size_t kShownVariables = 6;
  const Overview& overview = report.overview;
  auto facts = overview.versions;
  if (!overview.python.empty()) facts.emplace_back("Python", overview.python);
  if (!overview.variables.empty())
    facts.emplace_back("Variables", join_first(as_assignments(overview.variables), kShownVariables));
  return facts;
}

std::string simulation_notice(const Report& report) {
  return report.subject.simulation ? "SIMULATED MACHINE, not yours and not real hardware: " + *report.subject.simulation
                                   : "";
}

std::vector<std::pair<std::string, std::vector<GpuIndex>>> alike_gpus(const Report& report) {
  std::vector<std::pair<std::string, std::vector<GpuIndex>>> alike;
  for (const GpuEntry& gpu : report.gpus) {
    const std::string said = describe(gpu);
    auto* same = first_where(alike, [&](const auto& one) { return one.first == said; });
    (same != nullptr ? *same : alike.emplace_back(said, std::vector<GpuIndex>{})).second.push_back(gpu.index);
  }
  return alike;
}

std::vector<WorkloadEntry> notable_workloads(const Report& report) {
  constexpr size_t kFew = 12;
  return filtered(report.workloads, [&](const WorkloadEntry& workload) {
    return report.workloads.size() <= kFew || workload.gpu == report.workloads.front().gpu ||
           status_of_workload(report, workload) != Status::pass;
  });
}

Strings detail_lines(const Finding& finding) {
  Strings said = {finding.title};
  if (finding.waiver) said.push_back(describe(*finding.waiver));
  append(said, finding.evidence);
  if (!finding.fix) return said;
  said.push_back(trim(text("Fix: {} {}", finding.fix->summary, needs_phrase(*finding.fix))));
  append(said, finding.fix->commands);
  return said;
}

std::vector<FindingGroup> grouped_findings(const Report& report, Status least) {
  std::vector<FindingGroup> groups;
  for (const Finding& finding : report.findings) {
    if (finding.status < least) continue;
    FindingGroup* group = first_where(groups, [&](const FindingGroup& one) {
      return one.finding->id == finding.id && one.finding->application == finding.application &&
             one.finding->status == finding.status && one.finding->title == finding.title &&
             one.finding->fix == finding.fix && one.finding->waiver.has_value() == finding.waiver.has_value();
    });
    if (group == nullptr) group = &groups.emplace_back(FindingGroup{&finding});
    if (finding.gpu) group->gpus.push_back(*finding.gpu);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const FindingGroup& group) { return group.finding->status; });
  return groups;
}

std::string subject_prefix(const Report& report, const FindingGroup& group) {
  Strings parts;
  if (const std::string name = other_application(report, *group.finding);
      !name.empty() && !group.finding->title.starts_with(name + " "))
    parts.push_back(name);
  if (!group.gpus.empty() && report.gpus.size() > 1 && !report.overview.is_image)
    parts.push_back("GPU " + number_ranges(group.gpus));
  return parts.empty() ? "" : join(parts) + ": ";
}

std::vector<std::pair<std::string, Status>> area_statuses(const Report& report) {
  Strings areas = {"gpu",     "pcie",    "driver",   "access",   "container",  "wsl",
                   "image",   "app",     "rocm",     "torch",    "override",   "visibility",
                   "kernels", "runtime", "numerics", "workload", "collective", "soak"};
  std::map<std::string, Status> worst;
  for (const Finding& finding : report.findings) {
    // The others have their rows, unless they are all that there is.
    if (main_application(report) != nullptr && !other_application(report, finding).empty()) continue;
    const std::string area = finding.id.area();
    add_once(areas, area);
    worst[area] = std::max(worst[area], finding.status);
  }
  std::erase_if(areas, [&](const std::string& area) { return !worst.contains(area); });
  return mapped(areas, [&](const std::string& area) { return std::pair(area, worst.at(area)); });
}

Status status_of_soak(const Report& report, const SoakEntry& entry) {
  Status worst = Status::skip;
  for (const Finding& finding : report.findings) {
    if (finding.id.area() == "soak" && finding.gpu == entry.gpu) worst = std::max(worst, finding.status);
  }
  return worst == Status::pass && !entry.finished ? Status::skip : worst;
}

std::string device_name(const SoakEntry& entry) { return entry.gpu ? text("GPU {}", *entry.gpu) : entry.device.str(); }

Status status_of_workload(const Report& report, const WorkloadEntry& workload) {
  const Finding* finding = first_where(report.findings, [&](const Finding& one) {
    return one.id == CheckId("workload." + workload.name) && one.gpu == workload.gpu;
  });
  return finding == nullptr ? Status::skip : finding->status;
}

}  // namespace rocmcheck
