#include "report/terminal.h"

#include "base/lists.h"
#include "report/applications.h"
#include "report/fixing.h"
#include "report/headline.h"
#include "report/soak.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

size_t columns_of(std::string_view words) {
  return static_cast<size_t>(
      std::ranges::count_if(words, [](char byte) { return (static_cast<uint8_t>(byte) & 0xc0U) != 0x80U; }));
}

std::string sensors_of(const GpuEntry& gpu, const TerminalStyle& style) {
  return (gpu.celsius ? style.spelled(text("   {:.0f} °C", *gpu.celsius)) : "") +
         (gpu.watts ? text("   {:.0f} W", *gpu.watts) : "");
}

std::string gpu_lines(const Report& report, const TerminalStyle& style) {
  std::string out;
  const auto add = [&](const std::vector<GpuIndex>& indices, const std::string& said) {
    out += text("{}   {}\n",
                style.bold(report.subject.kind == SubjectKind::image ? "Target" : "GPU " + number_ranges(indices)),
                printable(said));
  };
  if (report.gpus.size() > 2 && style.verbosity < 1) {
    for (const auto& [said, indices] : alike_gpus(report)) add(indices, said);
    return out;
  }
  for (const GpuEntry& gpu : report.gpus)
    add({gpu.index},
        describe(gpu) + sensors_of(gpu, style) + (style.verbosity > 0 && gpu.pci ? text("   {}", *gpu.pci) : ""));
  return out;
}

// Items are kept whole.
std::string flowed(const std::vector<std::pair<std::string, size_t>>& items, size_t width) {
  constexpr size_t kGap = 3;
  std::string out;
  size_t column = 0;
  for (const auto& [item, size] : items) {
    const bool fits = column + kGap + size <= width;
    if (column > 0) out += fits ? std::string(kGap, ' ') : "\n";
    column = (column > 0 && fits ? column + kGap : 0) + size;
    out += item;
  }
  return out.empty() ? out : out + "\n";
}

std::string overview(const Report& report, const TerminalStyle& style) {
  const auto versions = mapped(setup_facts(report), [](const auto& entry) {
    const std::string item = printable(entry.first == "System" ? entry.second : entry.first + " " + entry.second);
    return std::pair(item, columns_of(item));
  });
  const auto areas = mapped(area_statuses(report), [&](const auto& entry) {
    return std::pair(style.mark(entry.second) + " " + printable(entry.first), entry.first.size() + 2);
  });
  return "\n" + gpu_lines(report, style) + flowed(versions, style.width) + "\n" + flowed(areas, style.width);
}

std::string workload_columns(const Report& report, const TerminalStyle& style) {
  const auto rows = style.verbosity > 0 ? report.workloads : notable_workloads(report);
  if (rows.empty()) return {};
  std::string out = "\n" + style.dim(text("  {:<10}{:>10}{:>10}", "", "CPU", "GPU")) + "\n";
  for (const WorkloadEntry& row : rows) {
    const Status status = status_of_workload(report, row);
    out += text("  {:<10}{:>10}{:>10}   {}", printable(row.name), score_of(row.on_cpu),
                row.on_gpu ? score_of(*row.on_gpu) : "-", style.mark(status));
    if (report.gpus.size() > 1) out += " " + printable(row.device.str());
    if (row.first_mismatch) out += " " + printable(row.first_mismatch->operator_.str());
    out += "\n";
  }
  return out;
}

std::string soak_columns(const Report& report, const TerminalStyle& style) {
  const std::vector<Strings> rows = soak_table(report);
  if (rows.empty()) return {};
  const auto spell = [](const Strings& row) {
    return text("  {:<8}{:>10}{:>10}{:>14}   {:<18}", printable(row[0]), row[1], row[2], row[3], row[4]);
  };
  std::string out = "\n" + style.dim(trim(spell(rows.front()), " ").insert(0, "  ")) + "\n";
  for (size_t i = 0; i < report.soak.size(); ++i)
    out += spell(rows[i + 1]) + style.mark(status_of_soak(report, report.soak[i])) + "\n";
  return out;
}

std::string title_line(const Finding& finding, const std::string& prefix, const TerminalStyle& style) {
  const std::string id = printable(finding.id.str());
  TerminalStyle narrower = style;
  narrower.width = std::max<size_t>(style.width - std::min(style.width, id.size() + 2), 20);
  Strings rows = lines(narrower.paragraph(
      "  ", 2, prefix + finding.title + (finding.remedied && style.verbosity > 0 ? " (with the fix)" : "")));
  const size_t gap = std::max<size_t>(2, style.width - std::min(style.width, columns_of(rows.front()) + id.size()));
  for (auto& row : rows) row = finding.status >= Status::warn ? "  " + style.bold(row.substr(2)) : row;
  rows.front() = style.mark(finding.status) + rows.front().substr(1) + std::string(gap, ' ') + style.dim(id);
  return join(rows, "\n") + "\n";
}

std::string fix_lines(const Fix& fix, const TerminalStyle& style) {
  constexpr size_t kIndent = 8;
  std::string out =
      style.paragraph("  " + style.bold("Fix:") + "  ", kIndent, trim(fix.summary + " " + needs_phrase(fix)));
  // Never wrapped, so that they can be copied.
  for (const auto& command : fix.commands)
    out += std::string(kIndent, ' ') + style.painted("36", printable(command)) + "\n";
  return out;
}

// One fault shows in several checks. The later ones then take two lines each.
std::string problems(const Report& report, const TerminalStyle& style) {
  std::string out;
  std::vector<Fix> given;
  for (const FindingGroup& group : grouped_findings(report, Status::warn)) {
    Finding finding = *group.finding;
    const bool repeats_fix = style.verbosity < 1 && finding.fix && contains(given, *finding.fix);
    if (finding.fix) given.push_back(*finding.fix);
    if (repeats_fix) finding.fix.reset();
    constexpr size_t kShownEvidence = 4;
    if (style.verbosity < 1)
      finding.evidence.resize(std::min(finding.evidence.size(), repeats_fix ? 1 : kShownEvidence));
    out += "\n" + render_finding(finding, subject_prefix(report, group), style);
  }
  return out;
}

std::string offer(const Report& report, const TerminalStyle& style) {
  const std::string& command = report.overview.fix_command;
  if (command.empty()) return {};
  return "\n" + style.paragraph("", 0, "To see the fixes as a plan, apply them and check again:") + "  " +
         style.painted("36", printable(command)) + "\n";
}

// On a terminal of 24 lines, the start of a longer report has scrolled away.
std::string ending_with(const std::string& verdict, const std::string& report, const std::string& next_step) {
  constexpr int kLinesInSight = 23;
  if (std::ranges::count(report + next_step, '\n') <= kLinesInSight) return report + next_step;
  return report + "\n" + verdict + next_step;
}

std::string every_other_check(const Report& report, const TerminalStyle& style) {
  std::string out = "\n";
  for (const FindingGroup& group : grouped_findings(report, Status::skip)) {
    if (group.finding->status < Status::warn)
      out += render_finding(*group.finding, subject_prefix(report, group), style);
  }
  return out;
}

}  // namespace

std::string TerminalStyle::painted(std::string_view code, const std::string& words) const {
  return colour ? text("\033[{}m{}\033[0m", code, words) : words;
}

std::string TerminalStyle::mark(Status status) const {
  struct Look {
    const char* symbol;
    const char* plain;
    const char* colour;
  };
  constexpr std::array<Look, 5> kLooks = {
      {{"–", "-", "2"}, {"✓", "+", "32"}, {"!", "!", "1;33"}, {"?", "?", "1;35"}, {"✗", "X", "1;31"}}};
  const Look& look = kLooks[static_cast<size_t>(status)];
  return painted(look.colour, unicode ? look.symbol : look.plain);
}

std::string TerminalStyle::spelled(const std::string& words) const {
  return printable(unicode ? words : replace_all(words, "°", ""));
}

std::string TerminalStyle::bold(const std::string& words) const { return painted("1", words); }

std::string TerminalStyle::dim(const std::string& words) const { return painted("2", words); }

std::string TerminalStyle::paragraph(const std::string& lead, size_t indent, const std::string& words) const {
  std::string out = lead;
  size_t column = indent;
  for (const auto& word : tokens(spelled(words), " ")) {
    if (column > indent) {
      const bool fits = column + 1 + columns_of(word) <= width;
      out += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    out += word;
    column += columns_of(word);
  }
  return out + "\n";
}

std::string render_finding(const Finding& finding, const std::string& prefix, const TerminalStyle& style) {
  std::string out = title_line(finding, prefix, style);
  if (finding.waiver) out += style.paragraph("  ", 2, describe(*finding.waiver));
  for (const auto& line : finding.evidence) out += style.paragraph("  ", 2, line);
  if (finding.fix) out += fix_lines(*finding.fix, style);
  if (finding.reproducer && style.verbosity > 0) {
    for (const auto& line : split(trim(*finding.reproducer), '\n'))
      out += line.empty() ? "\n" : "      " + printable(line) + "\n";
  }
  return out;
}

std::string render_applications(const std::vector<ApplicationEntry>& rows, const TerminalStyle& style) {
  std::string out;
  for (const ApplicationEntry& row : rows) {
    Strings details = {row.path, describe(row)};
    std::erase(details, "");
    out += text("{} {}{}   {}\n", style.mark(row.verdict), style.bold(printable(row.name)),
                row.is_main && rows.size() > 1 ? " (main)" : "", style.dim(printable(join(details))));
    out += style.paragraph("  ", 2, state_of(row));
  }
  return out;
}

std::string render_terminal(const Report& report, const TerminalStyle& style) {
  if (report.fixing) return render_fixing(report, style);
  std::string out;
  if (report.subject.simulation) out += style.paragraph("", 0, simulation_notice(report)) + "\n";
  const Status shown = report.run.complete ? report.verdict : Status::error;
  const std::string verdict =
      style.mark(shown) + " " + style.bold(trim(style.paragraph("", 2, headline(report)))) + "\n";
  out += verdict;
  if (style.verbosity < 0) return ending_with(verdict, out + problems(report, style), offer(report, style));
  out += overview(report, style);
  if (has_other_applications(report)) out += "\n" + render_applications(report.applications, style);
  out += problems(report, style);
  if (style.verbosity > 0) out += every_other_check(report, style);
  out += workload_columns(report, style) + soak_columns(report, style) + "\n";
  Strings scope = scope_lines(report);
  if (style.verbosity < 1 &&
      std::ranges::any_of(report.findings, [](const Finding& finding) { return finding.reproducer.has_value(); })) {
    scope.emplace_back("A Python script that reproduces the fault is in the report file (-o FILE), and -v prints it.");
  }
  for (const auto& line : scope) out += style.dim(trim(style.paragraph("", 2, line))) + "\n";
  return ending_with(verdict, out, offer(report, style));
}

}  // namespace rocmcheck
