#include "report/fixing.h"

#include "base/lists.h"
#include "report/secrets.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

constexpr size_t kStepIndent = 4;

std::string diff_line(const std::string& line, const TerminalStyle& style) {
  const std::string safe = printable(mask_secrets(line));
  if (line.starts_with("--- ") || line.starts_with("+++ ") || line.starts_with("@@")) return style.dim(safe);
  return style.painted(line.starts_with('+') ? "32" : "31", safe);
}

std::string render_step(const StepEntry& step, size_t number, const TerminalStyle& style) {
  const std::string margin(kStepIndent, ' ');
  std::string out = style.bold(trim(style.paragraph(text("{:>2}. ", number), kStepIndent, step.title), "\n")) + "\n";
  if (!step.notes.empty()) out += style.paragraph(margin, kStepIndent, join(step.notes, " "));
  if (const std::string needs = step_needs(step); !needs.empty()) out += style.paragraph(margin, kStepIndent, needs);
  for (const auto& caution : step.cautions)
    out += style.paragraph(margin + style.mark(Status::warn) + " ", kStepIndent + 2, caution);
  for (const auto& line : step.diff) out += margin + diff_line(line, style) + "\n";
  for (const auto& command : step.commands)
    out += margin + style.painted("36", "$ " + printable(mask_secrets(command))) + "\n";
  return out;
}

std::string headline_of_success(const Fixing& fixing) {
  const auto fails = [](const ApplicationEntry& row) { return row.verdict == Status::fail; };
  const std::string others = join(mapped(filtered(fixing.applications, fails), &ApplicationEntry::name));
  if (!others.empty())
    return text("{}, but the GPU does not work for {}",
                fixing.changed ? "Fixed in part" : "The main application passes", others);
  const bool waits = contains(fixing.needs, Need::login);
  if (!fixing.changed) return waits ? "Nothing is left but a new login" : "Nothing fails";
  if (waits) return "Fixed, once you log in again";
  return fixing.to_restart.empty() ? "Fixed" : "Fixed, from the next start";
}

std::string left_to_do(const Fixing& fixing, const TerminalStyle& style) {
  std::string out = fixing.left.empty() ? "" : "\n" + style.bold("Left to do by hand, in this order:") + "\n";
  for (Finding finding : fixing.left) {
    constexpr size_t kShownEvidence = 4;
    if (style.verbosity < 1) finding.evidence.resize(std::min(finding.evidence.size(), kShownEvidence));
    const bool is_ambiguous =
        finding.application && fixing.applications.size() > 1 && !finding.title.starts_with(*finding.application);
    out += "\n" + render_finding(finding, is_ambiguous ? *finding.application + ": " : "", style);
  }
  return out;
}

}  // namespace

std::string step_needs(const StepEntry& step) {
  Strings needs = mapped(step.needs, describe_need);
  if (step.downloads) needs.emplace_back("a download");
  return needs.empty() ? "" : text("Needs {}.", join(needs, " and "));
}

std::string fixing_headline(const Report& report) {
  const Fixing& fixing = report.fixing.value();
  if (!report.run.complete) return "Interrupted";
  if (first_with(fixing.steps, &StepEntry::state, StepState::planned) != nullptr && !fixing.changed)
    return "This is the plan; nothing has been changed";
  if (fixing.verdict <= Status::warn) return headline_of_success(fixing);
  if (fixing.verdict == Status::error) return "A check could not decide";
  return fixing.changed ? "Fixed in part" : "Not fixed; nothing has been changed";
}

Status status_of_step(const StepEntry& step) {
  if (step.state == StepState::applied) return Status::pass;
  if (step.state == StepState::failed) return Status::fail;
  return step.state == StepState::taken_back ? Status::warn : Status::skip;
}

std::string render_plan(const std::vector<StepEntry>& steps, const TerminalStyle& style) {
  std::string out;
  for (size_t i = 0; i < steps.size(); ++i) out += "\n" + render_step(steps[i], i + 1, style);
  return out;
}

std::string render_step_state(const StepEntry& step, const TerminalStyle& style) {
  const auto line = [&](const std::string& state) {
    return style.paragraph(style.mark(status_of_step(step)) + " ", 2, state + step.title) +
           (step.error ? style.paragraph("  ", 2, mask_secrets(*step.error)) : "");
  };
  switch (step.state) {
    case StepState::planned:
      return line("Now: ");
    case StepState::declined:
      return line("Declined: ");
    case StepState::failed:
      return line("Failed: ");
    case StepState::taken_back:
      return line("Taken back: ");
    case StepState::applied:
      break;
  }
  return line("");
}

std::string render_fixing(const Report& report, const TerminalStyle& style) {
  const Fixing& fixing = report.fixing.value();
  const auto is_planned = [](const StepEntry& step) { return step.state == StepState::planned; };
  const auto taken = filtered(fixing.steps, std::not_fn(is_planned));
  const auto planned = filtered(fixing.steps, is_planned);
  std::string out = style.mark(fixing.verdict) + " " + style.bold(fixing_headline(report)) + "\n";
  if (!taken.empty()) out += "\n";
  for (const StepEntry& step : taken) out += render_step_state(step, style);
  out += render_plan(planned, style);
  if (planned.empty() && !fixing.applications.empty()) out += "\n" + render_applications(fixing.applications, style);
  out += left_to_do(fixing, style);

  Strings closing;
  if (!fixing.to_restart.empty())
    closing.push_back(text("Restart {}, which still runs as before.", join(fixing.to_restart, " and ")));
  if (contains(fixing.needs, Need::login))
    closing.emplace_back("Log out and in again. Then rocmcheck --all-apps tests each application on the GPU.");
  if (fixing.changed) closing.emplace_back("rocmcheck fix --undo takes this back.");
  if (!closing.empty()) out += "\n" + style.paragraph("", 0, join(closing, " "));
  return out;
}

}  // namespace rocmcheck
