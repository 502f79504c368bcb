#include "checks/applications.h"

#include "checks/evaluate.h"
#include "checks/selection.h"
#include "checks/verdict.h"
#include "model/record.h"

namespace rocmcheck {
namespace {

std::string version_of(const Software& software) {
  if (software.torch) return software.torch->version;
  return software.stack.ggml ? software.stack.ggml->version : "";
}

ApplicationEntry row_for(const Application& application) {
  const Origin& origin = application.origin;
  ApplicationEntry row{.name = origin.name, .kind = origin.kind, .path = origin.path};
  if (const auto& python = application.software.python) row.installer = name_of(python->ownership.owner);
  if (const std::string version = version_of(application.software); !version.empty()) row.version = version;
  return row;
}

bool did_compute(const std::vector<Finding>& findings, const EnvironmentEntry& environment) {
  const auto of_ggml = filtered(findings, [](const Finding& one) { return one.id == "app.products"_check; });
  const auto is_right = [](const Finding& one) { return one.status == Status::pass; };
  return environment.verified == Verified::workloads || (!of_ggml.empty() && std::ranges::all_of(of_ggml, is_right));
}

// A failure of the machine stops the application too. A warning about the machine is not the application's.
void state_verdict(const std::vector<Finding>& findings, const EnvironmentEntry& environment, ApplicationEntry& row) {
  row.variables = {environment.set, environment.unset};
  row.has_computed = did_compute(findings, environment);
  row.verdict = Status::pass;
  row.summary = row.has_computed ? "It computes correctly on the GPU" : "Its files suit the GPU";
  for (const Finding& finding : findings) {
    const bool counts = finding.status == Status::fail || is_of_application(finding.id);
    if (!counts || finding.waiver || finding.status <= row.verdict) continue;
    row.verdict = finding.status;
    row.summary = finding.title;
  }
  const Finding* back_end = first_with(findings, &Finding::id, "app.backend"_check);
  const bool has_no_rocm = first_with(findings, &Finding::id, "rocm.install"_check) == nullptr;
  if (row.verdict == Status::pass && back_end != nullptr && has_no_rocm) row.summary = back_end->title;
}

bool is_reported(const Finding& finding, const std::vector<Finding>& reported) {
  return finding.status >= Status::warn && std::ranges::any_of(reported, [&](const Finding& other) {
           return other.id == finding.id && other.gpu == finding.gpu && other.title == finding.title &&
                  other.fix == finding.fix && other.evidence.front() == finding.evidence.front();
         });
}

void add_other(const Record& view, const Selection& selection, bool only_warns, Report& report) {
  const Context context(view, selection.policy);
  const Application& application = view.inspection.main_application();
  std::vector<Finding> findings = evaluate_checks(context, selection).findings;
  // An image starts only its main application.
  std::erase_if(findings, [](const Finding& finding) { return finding.id.area() == "image"; });
  // What cannot be read of an application that nobody asked about must not leave the whole run undecided.
  for (Finding& finding : findings) {
    if (finding.status == Status::error && is_judged_from_files(finding.id)) finding.status = Status::warn;
  }
  ApplicationEntry& row = report.applications.emplace_back(row_for(application));
  state_verdict(findings, working_environment(context, selection, findings), row);
  for (Finding& finding : findings) {
    // Twenty environments would otherwise bring a thousand passes.
    const bool is_worth_keeping =
        finding.status >= Status::warn || finding.id.area() == "app" || finding.id.matches_any_of(selection.only);
    if (!finding.application || !is_worth_keeping || is_reported(finding, report.findings)) continue;
    if (only_warns) finding.status = std::min(finding.status, Status::warn);
    report.findings.push_back(std::move(finding));
  }
}

}  // namespace

bool is_built_for_gpu(const Application& application) {
  const auto& ggml = application.software.stack.ggml;
  return ggml ? ggml->uses_rocm() || ggml->chooses_vulkan : application.software.has_rocm_torch();
}

// Ollama comes in one build, and is always meant to use the GPU.
bool is_for_another_device(const Application& application) {
  const AppKind kind = application.origin.kind;
  return application.origin.error.empty() && kind != AppKind::ollama && kind != AppKind::program &&
         !is_built_for_gpu(application);
}

void add_applications(const Record& record, const Selection& selection, Report& report) {
  const std::vector<Application>& all = record.inspection.applications;
  const bool has_main = !all.front().origin.name.empty();
  if (has_main && !record.request.watches_program) {
    ApplicationEntry& row = report.applications.emplace_back(row_for(all.front()));
    row.is_main = true;
    state_verdict(report.findings, report.environment, row);
  }
  const bool any_is_for_gpu = std::ranges::any_of(all, is_built_for_gpu);
  for (size_t i = 1; i < all.size(); ++i) {
    if (!is_for_another_device(all[i]) || (!any_is_for_gpu && !record.inspection.gpus.empty())) {
      add_other(record.of_application(i), selection, has_main && !record.request.all_apps, report);
      continue;
    }
    report.applications.emplace_back(row_for(all[i])).summary = "It is not built for AMD's GPUs";
  }
}

}  // namespace rocmcheck
