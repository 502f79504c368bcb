// `rocmcheck fix --undo`.
#include <ranges>

#include "base/json_codec.h"
#include "cli/consent.h"
#include "cli/console.h"
#include "cli/fix.h"
#include "fixes/applying.h"
#include "fixes/description.h"
#include "report/fixing.h"
#include "report/headline.h"
#include "report/secrets.h"

namespace rocmcheck {
namespace {

struct Undoing {
  bool changed = false;
  std::vector<StepEntry> steps;
  Strings obstacles;
  Strings notes;
  size_t earlier_fixes = 0;
  ROCMCHECK_FIELDS(changed, steps, obstacles, notes, earlier_fixes)
};

std::string render_undoing(const Undoing& undoing, const TerminalStyle& style) {
  const auto headline = [&](Status status, const char* words) {
    return style.mark(status) + " " + style.bold(words) + "\n";
  };
  std::string out;
  if (undoing.steps.empty()) {
    out = headline(Status::pass, "There is no fix to take back");
  } else if (!undoing.obstacles.empty()) {
    out = headline(Status::fail, "The last fix was not taken back") + "\n";
    for (const auto& line : undoing.obstacles) out += printable(line) + "\n";
  } else if (undoing.changed) {
    out = headline(Status::pass, "The last fix was taken back");
  } else {
    out = headline(Status::skip, "These steps would be taken back") + render_plan(undoing.steps, style);
  }
  if (!undoing.notes.empty()) out += "\n";
  for (const auto& note : undoing.notes) out += style.paragraph("", 0, note);
  return out;
}

void note_success(const Strings& notes, Undoing& undoing) {
  undoing.changed = true;
  undoing.notes = notes;
  for (StepEntry& step : undoing.steps) {
    step.state = StepState::taken_back;
    if (contains(step.needs, Need::login)) add_once(undoing.notes, "Log out and in again.");
  }
  if (undoing.earlier_fixes > 0) undoing.notes.emplace_back("Run it again to take back the fix before that one.");
}

int undo_with_consent(const FixSettings& settings, const JournalEntry& entry, Undoing& undoing) {
  for (const Step& step : std::views::reverse(entry.steps)) undoing.steps.push_back(describe_undoing(step));
  // Services are restarted once their files are back.
  std::ranges::stable_partition(undoing.steps, [](const StepEntry& step) { return step.title.starts_with("Reverse"); });
  for (StepEntry& step : undoing.steps) step.diff = mapped(step.diff, mask_secrets);
  undoing.obstacles = mapped(obstacles_to_undoing(entry), mask_secrets);
  if (!undoing.obstacles.empty()) {
    undoing.notes = {text(
        "Take those changes back, and try again. To keep the fix for good, delete {}, and any backup that it names.",
        entry.path)};
    return kExitFindings;
  }
  if (settings.dry_run) return 0;
  if (!consent_to_undoing(undoing.steps, settings.yes, settings.diagnosis.verbosity)) {
    undoing.notes = {lack_of_consent()};
    return kExitBadInput;
  }
  const auto notes = undo_entry(entry);
  if (!notes) {
    undoing.obstacles = {notes.error().message};
    undoing.notes = {"Some of it may be undone. Once that is mended, rocmcheck fix --undo does the rest."};
    return kExitFindings;
  }
  note_success(*notes, undoing);
  return 0;
}

}  // namespace

int undo_last_fix(const FixSettings& settings, const std::string& journal_folder) {
  const std::vector<JournalEntry> entries = or_reject(read_journal(journal_folder));
  Undoing undoing;
  int status = 0;
  if (!entries.empty()) {
    undoing.earlier_fixes = entries.size() - 1;
    status = undo_with_consent(settings, entries.back(), undoing);
  }
  if (settings.output.format == "json") {
    print(dump_json(Json::object({{"fixing", encode(undoing)}}), 2) + "\n");
  } else {
    print(render_undoing(undoing, style_for(stdout, settings.diagnosis.verbosity)));
  }
  return status;
}

}  // namespace rocmcheck
