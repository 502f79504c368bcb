#include "report/headline.h"

#include "base/lists.h"
#include "checks/table.h"
#include "report/applications.h"
#include "report/other_folders.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

size_t count_problems(const Report& report, Status status) {
  std::vector<CheckId> ids;
  for (const Finding& finding : report.findings) {
    if (finding.status == status && !finding.waiver) add_once(ids, finding.id);
  }
  return ids.size();
}

// A failure in the files that no variable mends.
bool outlasts_any_change(const Finding& finding) {
  if (finding.status != Status::fail || finding.waiver || !is_judged_from_files(finding.id)) return false;
  const Check& check = *find_check(finding.id);
  return check.insists != Insists::for_change && check.scope != Scope::run;
}

// Whether --only or --skip left out operators or models that the level has.
bool was_narrowed(const Report& report) {
  return std::ranges::any_of(all_checks(), [&](const Check& check) {
    if ((check.suite != Suite::sweep && check.suite != Suite::model) || check.level > report.run.level) return false;
    return std::ranges::none_of(report.findings, [&](const Finding& finding) {
      return finding.id == check.id && finding.status != Status::skip;
    });
  });
}

// The checks run from the hardware up, so the first is the likeliest cause of the others.
std::string first_cause(const Report& report, Status status) {
  for (const FindingGroup& group : grouped_findings(report, status)) {
    if (group.finding->status == status && !group.finding->waiver)
      return subject_prefix(report, group) + group.finding->title + ".";
  }
  return {};
}

std::string cause_and_count(const Report& report, Status status, const char* verb) {
  const size_t count = count_problems(report, status);
  if (count < 2) return first_cause(report, status);
  return text("{} {} {}.", first_cause(report, status), count_of(count - 1, "more check"), verb);
}

std::string failure_headline(const Report& report) {
  std::string cause = cause_and_count(report, Status::fail, "failed");
  const EnvironmentChange change{report.environment.set, report.environment.unset};
  const bool is_proven = !change.empty() && report.environment.verified == Verified::workloads;
  if (report.overview.is_image) return "This image fails. " + cause;
  const auto unusable = filtered(report.applications, [](const auto& one) { return one.verdict == Status::fail; });
  const ApplicationEntry* main = main_application(report);
  const bool is_others_fault = main == nullptr || main->verdict != Status::fail;
  if (is_others_fault && !unusable.empty() && !report.overview.has_wrong_numbers)
    return text("As things are, the GPU does not work for {}. {}",
                join_first(mapped(unusable, &ApplicationEntry::name), 3), first_cause(report, Status::fail));
  if (report.overview.has_wrong_numbers)
    return text("The GPU computes wrong results, and reports no error. {}",
                is_proven ? text("{} cures it.", change) : first_cause(report, Status::fail));
  if (is_proven && std::ranges::none_of(report.findings, outlasts_any_change))
    return text("PyTorch needs a change of environment here: {}. With it, {}.", change,
                was_narrowed(report) ? "the selected checks pass" : "the GPU computes correctly");
  return cause;
}

// Where nothing failed, and the main application is no PyTorch.
std::optional<std::string> headline_of_applications(const Report& report) {
  if (const ApplicationEntry* main = main_application(report)) {
    if (main->kind == AppKind::python || main->kind == AppKind::program) return std::nullopt;
    if (main->has_computed) return text("The matrix products of {} are right on the GPU.", main->name);
    return text("Nothing failed, but {} computed nothing on the GPU.", main->name);
  }
  if (report.applications.empty()) return std::nullopt;
  const size_t computed = filtered(report.applications, [](const auto& one) { return one.has_computed; }).size();
  return text("Nothing failed. Of {}, {} computed on the GPU.", count_of(report.applications.size(), "application"),
              computed == 0 ? "none" : std::to_string(computed));
}

size_t models_in(const Report& report) {
  Strings names;
  for (const WorkloadEntry& workload : report.workloads) add_once(names, workload.name);
  return names.size();
}

}  // namespace

std::string headline(const Report& report) {
  if (!report.run.complete && !report.soak.empty() && report.verdict < Status::error)
    return text("The soak was interrupted after {}. Until then, every result was right.",
                duration_text(report.soak.front().seconds));
  if (!report.run.complete) return "The run was interrupted, so this report is incomplete.";
  if (report.verdict == Status::fail) return failure_headline(report);
  if (report.overview.is_of_program && report.verdict == Status::error) return "Nothing of the program was verified.";
  if (report.verdict == Status::error)
    return "Undecided. " + cause_and_count(report, Status::error, "could not decide");
  const bool has_waived =
      std::ranges::any_of(report.findings, [](const Finding& finding) { return finding.waiver.has_value(); });
  const size_t warnings = count_problems(report, Status::warn);
  const std::string rest =
      text("{}{}", warnings > 0 ? text(" See the {}.", warnings > 1 ? count_of(warnings, "warning") : "warning") : "",
           has_waived ? " Some findings are waived." : "");
  if (report.overview.is_image) return "The files of this image show no fault. Nothing in it was run." + rest;
  if (report.overview.is_of_program) return "The calls of this program that were judged match the CPU." + rest;
  if (!report.soak.empty() && std::ranges::all_of(report.soak, &SoakEntry::finished))
    return text("Every result was right, through {} of load on {}.{}", duration_text(report.soak.front().seconds),
                count_of(report.soak.size(), "GPU"), rest);
  if (report.workloads.empty() && !report.collectives.empty())
    return text("The collectives are exact across {}.{}", count_of(report.collectives.front().ranks, "GPU"), rest);
  if (const auto said = headline_of_applications(report)) return *said + rest;
  if (report.environment.verified == Verified::workloads) {
    if (was_narrowed(report)) return "The selected checks pass on the GPU; the others were left out." + rest;
    return text("PyTorch computes correctly on the GPU, in {} of operators and {}.{}",
                count_of(report.overview.operators.size(), "test"), count_of(models_in(report), "model"), rest);
  }
  const bool some_passed = std::ranges::any_of(report.workloads, [&](const WorkloadEntry& workload) {
    return workload.on_gpu && !workload.device.is_cpu() && status_of_workload(report, workload) == Status::pass;
  });
  if (some_passed) return "Nothing failed, but not everything could be verified on the GPU." + rest;
  return "Nothing failed, but no PyTorch workload was verified on a GPU." + rest;
}

}  // namespace rocmcheck
