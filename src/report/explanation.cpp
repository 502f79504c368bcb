#include "report/explanation.h"

#include "base/lists.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

// The catalog's words, since the line itself may hold names and secrets.
std::string where_found(const ErrorMatch& match) {
  return text("Line {}, \"{}\"", match.line, replace_all(match.phrase, "*", "..."));
}

std::string main_error(const ErrorMatch& match, const TerminalStyle& style) {
  std::string note = where_found(match) + ".";
  if (match.standing == Standing::harmless) note += " It is harmless, so it is not the cause of any failure.";
  if (match.standing == Standing::mention) note += " The text only mentions it.";
  return style.bold(trim(style.paragraph("", 0, match.pattern->meaning))) + "\n" +
         style.dim(trim(style.paragraph("", 0, note))) + "\n";
}

std::string pasted_machine(const Report& report, const TerminalStyle& style) {
  Strings facts;
  for (GpuEntry gpu : report.gpus) {
    // It is the target under the fix, which the paste's machine does not have yet.
    gpu.effective_target.reset();
    if (gpu.target) add_once(facts, describe(gpu));
  }
  for (const auto& [name, version] : report.overview.versions) {
    if (version != "in-kernel") facts.push_back(text("{} {}", name, version));
  }
  return style.paragraph(
      "", 2, text("The text is about another machine: {}.", facts.empty() ? "its GPU is not known" : join(facts)));
}

std::string other_causes(const Explanation& explanation, const TerminalStyle& style) {
  std::string out;
  for (const ErrorCause& cause : explanation.open_causes)
    out += style.paragraph("  ", 4, text("{}: {}", cause.check, cause.why));
  if (!out.empty())
    out = text("\n{} causes:\n{}", explanation.report.findings.empty() ? "Possible" : "Other possible", out);
  if (!explanation.advice.empty()) out += "\n" + style.paragraph("", 0, explanation.advice);
  if (explanation.doubt_about_build) out += "\n" + style.paragraph("", 0, *explanation.doubt_about_build);
  if (!explanation.ruled_out.empty())
    out += "\n" +
           style.dim(trim(style.paragraph("", 2, text("These checks pass here: {}.", join(explanation.ruled_out))))) +
           "\n";
  return out;
}

std::string other_errors(const std::vector<ErrorMatch>& errors, const TerminalStyle& style) {
  constexpr size_t kMostShown = 4;
  std::string out;
  for (size_t i = 1; i < std::min(errors.size(), kMostShown); ++i) {
    const ErrorMatch& match = errors[i];
    out += style.paragraph("  ", 4,
                           text("{}{}: {}", where_found(match),
                                match.standing == Standing::harmless ? ", harmless" : "", match.pattern->meaning));
  }
  return out.empty() ? out : "\nAlso in the text:\n" + out;
}

}  // namespace

std::string render_explanation(const Explanation& explanation, const TerminalStyle& style) {
  const bool is_elsewhere = explanation.is_from_paste;
  const std::vector<ErrorMatch>& errors = explanation.errors;
  const std::vector<Finding>& findings = explanation.report.findings;
  std::string out = errors.empty() ? style.bold("The text holds no error message that rocmcheck knows.") + "\n"
                                   : main_error(errors.front(), style);
  if (is_elsewhere) out += pasted_machine(explanation.report, style);
  if (!findings.empty()) out += text("\n{} machine shows:\n", is_elsewhere ? "That" : "This");
  for (const Finding& finding : findings) out += render_finding(finding, "", style);
  if (!errors.empty()) out += other_causes(explanation, style) + other_errors(errors, style);
  if (is_elsewhere)
    out += "\n" + style.dim("A paste tells only a part. Run rocmcheck on that machine for the rest.") + "\n";
  return out;
}

}  // namespace rocmcheck
