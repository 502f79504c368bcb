#include "report/comparison_formats.h"

#include "base/lists.h"
#include "report/markdown_text.h"
#include "report/pages.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

// What all formats for people show, part by part.
struct ComparisonPart {
  Status status = Status::pass;
  std::string heading;
  std::vector<Difference> differences;
  std::vector<std::pair<Status, std::string>> remarks;
};

std::string shown(const std::optional<std::string>& value) { return value.value_or("(none)"); }

std::string heading_of(const FleetComparison& comparison, const MachineGroup& group) {
  constexpr size_t kNamed = 8;
  const auto& groups = comparison.groups;
  const size_t size = group.members.size();
  const std::string members = join_first(group.members, kNamed);
  if (groups.size() == 1) return size == 1 ? members : text("The {} reports show the same setup and findings.", size);
  if (groups.size() == 2 && groups.front().members.size() == 1)
    return &group == &groups.front() ? members : text("From {} to {}:", groups.front().members.front(), members);
  if (&group == &groups.front()) return text("The largest group, of {}: {}", size, members);
  return text("{}: {}", size == 1 ? "The odd one out" : text("A group of {}", size), members);
}

ComparisonPart part_of(const FleetComparison& comparison, const MachineGroup& group) {
  ComparisonPart part{group.verdict, heading_of(comparison, group), group.differences};
  for (const Problem& problem : group.findings) {
    const std::string gpus = problem.gpus.empty() ? "" : text("GPU {}: ", number_ranges(problem.gpus));
    part.remarks.emplace_back(problem.status, text("{}{} ({})", gpus, problem.title, problem.check));
  }
  return part;
}

std::vector<ComparisonPart> parts_of(const FleetComparison& comparison) {
  auto parts = mapped(comparison.groups, [&](const MachineGroup& group) { return part_of(comparison, group); });
  if (!comparison.speed.empty()) parts.push_back({Status::warn, "Speed:"});
  for (const SpeedOutlier& one : comparison.speed) {
    parts.back().remarks.emplace_back(
        Status::warn, text("{}: {} took {:.3g} s{}, against {:.3g} s", one.member, one.work, one.seconds,
                           one.gpu ? text(" on GPU {}", *one.gpu) : "", one.usual_seconds));
  }
  if (!comparison.unreadable.empty()) parts.push_back({Status::fail, "No report could be read from:"});
  for (const UnreadableFile& file : comparison.unreadable)
    parts.back().remarks.emplace_back(Status::fail, text("{}: {}", file.path, file.error));
  return parts;
}

std::string summary_line(const FleetComparison& comparison) {
  size_t reports = 0;
  size_t failing = 0;
  for (const MachineGroup& group : comparison.groups) {
    reports += group.members.size();
    if (group.verdict >= Status::error) failing += group.members.size();
  }
  std::string line = text("{} in {}, of which {} failed", count_of(reports, "report"),
                          count_of(comparison.groups.size(), "group"), failing == 0 ? "none" : std::to_string(failing));
  if (!comparison.unreadable.empty())
    line += text("; {} could not be read", count_of(comparison.unreadable.size(), "file"));
  return line + ".";
}

std::string comparison_for_terminal(const FleetComparison& comparison, const TerminalStyle& style) {
  std::string out;
  for (const ComparisonPart& part : parts_of(comparison)) {
    out += style.bold(trim(style.paragraph("", 2, part.heading))) + "\n";
    for (const auto& [status, remark] : part.remarks)
      out += style.paragraph("  " + style.mark(status) + " ", 4, remark);
    for (const Difference& one : part.differences)
      out += style.paragraph("  ", 2,
                             text("{}: {} {} {}", one.key, shown(one.from), style.unicode ? "→" : "->", shown(one.to)));
    out += "\n";
  }
  return out + style.paragraph(style.mark(comparison.verdict) + " ", 2, summary_line(comparison));
}

std::string comparison_as_json(const FleetComparison& comparison, const TerminalStyle& /*style*/) {
  return dump_json(encode(comparison), 2) + "\n";
}

std::string comparison_as_markdown(const FleetComparison& comparison, const TerminalStyle& /*style*/) {
  const TerminalStyle plain;
  std::string out = text("## rocmcheck compare: {} {}\n\n**{}**\n\n", plain.mark(comparison.verdict),
                         name_of(comparison.verdict), summary_line(comparison));
  for (const ComparisonPart& part : parts_of(comparison)) {
    out += text("### {}\n\n", markdown::escaped(part.heading));
    for (const auto& [status, remark] : part.remarks)
      out += text("- {} {}\n", plain.mark(status), markdown::escaped(remark));
    if (!part.remarks.empty()) out += "\n";
    std::vector<Strings> rows = {{"What", "In the first group", "Here"}};
    for (const Difference& one : part.differences) rows.push_back({one.key, shown(one.from), shown(one.to)});
    if (rows.size() > 1) out += markdown::table(rows);
  }
  return out;
}

std::string comparison_as_html(const FleetComparison& comparison, const TerminalStyle& /*style*/) {
  const auto remark = [](const auto& one) { return with_status(one.first, {{"remark", one.second}}); };
  const auto row = [](const Difference& one) {
    return Json{{"key", one.key}, {"from", shown(one.from)}, {"to", shown(one.to)}};
  };
  const auto card = [&](const ComparisonPart& part) {
    return with_status(part.status,
                       {{"heading", trim(part.heading, ":")},
                        {"remarks", mapped(part.remarks, remark)},
                        {"table", part.differences.empty() ? Json() : Json{{"rows", mapped(part.differences, row)}}}});
  };
  return render_page("src/report/comparison.html",
                     with_status(comparison.verdict, {{"headline", summary_line(comparison)},
                                                      {"parts", mapped(parts_of(comparison), card)}}));
}

}  // namespace

const std::vector<ComparisonFormat>& comparison_formats() {
  static const std::vector<ComparisonFormat> all = {{"terminal", ".txt", comparison_for_terminal},
                                                    {"json", ".json", comparison_as_json},
                                                    {"markdown", ".md", comparison_as_markdown},
                                                    {"html", ".html", comparison_as_html}};
  return all;
}

}  // namespace rocmcheck
