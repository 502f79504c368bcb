#include "base/lists.h"
#include "report/applications.h"
#include "report/formats.h"
#include "report/headline.h"
#include "report/markdown_text.h"
#include "report/soak.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

using markdown::escaped;
using markdown::fenced;

// GitHub refuses an issue of more than 65536 characters.
constexpr size_t kLongest = 59'000;

const char* language_of(Shell shell) {
  if (shell == Shell::powershell) return "powershell";
  return shell == Shell::cmd ? "bat" : "sh";
}

std::string marked(Status status) { return text("{} {}", TerminalStyle{}.mark(status), name_of(status)); }

std::string problem(const Report& report, const FindingGroup& group) {
  constexpr size_t kMostEvidence = 12;
  const Finding& finding = *group.finding;
  std::string out = text("### {}: {} ({})\n\n", marked(finding.status),
                         escaped(subject_prefix(report, group) + finding.title), escaped(finding.id.str()));
  if (finding.waiver) out += escaped(describe(*finding.waiver)) + "\n\n";
  Strings evidence = mapped(finding.evidence, markdown::clipped);
  evidence.resize(std::min(evidence.size(), kMostEvidence));
  out += fenced(evidence, "text");
  if (finding.fix)
    out += text("**Fix:** {}\n\n{}", escaped(trim(finding.fix->summary + " " + needs_phrase(*finding.fix))),
                fenced(finding.fix->commands, language_of(finding.fix->shell)));
  if (finding.reproducer)
    out += text("<details><summary>Reproducer</summary>\n\n{}</details>\n\n",
                fenced(split(trim(*finding.reproducer), '\n'), "python"));
  return out;
}

std::string machine_table(const Report& report) {
  std::string out = "| Part | Found |\n|---|---|\n";
  for (const auto& [said, gpus] : alike_gpus(report))
    out += text("| GPU {} | {} |\n", number_ranges(gpus), escaped(said));
  for (const auto& [name, version] : report.overview.versions) out += text("| {} | {} |\n", name, escaped(version));
  return out + text("| rocmcheck | {}, {} |\n\n", escaped(report.tool.version), escaped(report.run.started));
}

std::string application_table(const Report& report) {
  if (!has_other_applications(report)) return {};
  std::string out = "| Application | Build | Result |\n|---|---|---|\n";
  for (const ApplicationEntry& row : report.applications)
    out += text("| {} | {} | {}: {} |\n", escaped(row.name), escaped(describe(row)), marked(row.verdict),
                escaped(state_of(row)));
  return out + "\n";
}

std::string workload_table(const Report& report) {
  std::string out =
      report.workloads.empty() ? "" : "| Workload | Device | Data | CPU | GPU | Result |\n|---|---|---|--:|--:|---|\n";
  for (const WorkloadEntry& row : notable_workloads(report)) {
    out += text("| {} | {} | {} | {} | {} | {} {} |\n", escaped(row.name), escaped(row.device.str()), escaped(row.data),
                score_of(row.on_cpu), row.on_gpu ? score_of(*row.on_gpu) : "-", marked(status_of_workload(report, row)),
                row.first_mismatch ? escaped(row.first_mismatch->operator_.str()) : "");
  }
  return out + "\n";
}

std::string other_checks(const Report& report) {
  std::string out = "<details><summary>The other checks</summary>\n\n| Check | Result | Finding |\n|---|---|---|\n";
  for (const FindingGroup& group : grouped_findings(report, Status::skip)) {
    const Finding& finding = *group.finding;
    if (finding.status < Status::warn)
      out += text("| {} | {} | {} |\n", escaped(finding.id.str()), marked(finding.status),
                  escaped(subject_prefix(report, group) + finding.title));
  }
  return out + "\n</details>\n";
}

}  // namespace

std::string render_markdown(const Report& report) {
  Strings sections = {text("## rocmcheck: {}\n\n**{}**\n\n", marked(report.verdict), escaped(headline(report)))};
  if (report.subject.simulation) sections.push_back(escaped(simulation_notice(report)) + "\n\n");
  sections.push_back(machine_table(report));
  sections.push_back(application_table(report));
  for (const FindingGroup& group : grouped_findings(report, Status::warn)) sections.push_back(problem(report, group));
  sections.push_back(workload_table(report));
  sections.push_back(markdown::table(soak_table(report)));
  for (const auto& line : scope_lines(report)) sections.push_back(escaped(line) + "\n\n");
  sections.push_back(other_checks(report));
  std::string out;
  size_t left_out = 0;
  for (const auto& section : sections) {
    const bool fits = out.size() + section.size() <= kLongest;
    if (fits) out += section;
    if (!fits) ++left_out;
  }
  return left_out == 0 ? out
                       : text("{}\nLeft out for length: {}. The JSON report has everything.\n", out,
                              count_of(left_out, "section"));
}

}  // namespace rocmcheck
