#include "cli/fix.h"

#include "checks/advice.h"
#include "checks/judge.h"
#include "cli/config.h"
#include "cli/consent.h"
#include "cli/console.h"
#include "cli/sources.h"
#include "engine/measure.h"
#include "fixes/journal.h"
#include "fixes/shell.h"
#include "mending/mend.h"
#include "os/privileges.h"
#include "os/process.h"
#include "report/fixing.h"
#include "report/redaction.h"

namespace rocmcheck {
namespace {

// The others are always looked for, since one of them may rely on a line that is to go.
Examiner examiner_for(const DiagnosisSettings& settings) {
  const auto inspect = [&settings, is_first = true](const NextStart& next_start) mutable {
    Record record = or_reject(inspect_this_machine(request_for_this_machine(settings),
                                                   {.pid = settings.pid, .finds_others = true, .next = next_start}));
    if (std::exchange(is_first, false)) mention_limits(record, settings);
    return record;
  };
  const auto run_level = [&settings](const Record& view) {
    ProgressDisplay display(settings.verbosity);
    return or_reject(measure(view, settings.selection, display.listener())).runs;
  };
  return {inspect, run_level, settings.selection};
}

MendingDialogue dialogue_for(const FixSettings& settings, bool& lacks_consent) {
  const TerminalStyle style = style_for(stderr, settings.diagnosis.verbosity);
  const auto ask = [&settings, &lacks_consent,
                    is_first = true](const std::vector<StepEntry>& plan) mutable -> std::optional<std::vector<bool>> {
    if (settings.dry_run) return std::nullopt;
    const bool runs_code = settings.diagnosis.request.level > Level::passive;
    const char* heading = is_first ? "The plan:" : "Checking again shows more to do:";
    is_first = false;
    auto consent = consent_to_steps(heading, plan, settings.yes, settings.diagnosis.verbosity,
                                    runs_code ? "Afterwards it tests what it has changed, which runs that code." : "");
    lacks_consent = !consent || !contains(*consent, true);
    return consent;
  };
  const auto tell = [style](const StepEntry& step) {
    // The report lists them all. Until then, it is enough to know what an installer or sudo is speaking of.
    const bool may_speak = step.downloads || contains(step.needs, Need::root);
    const bool is_worth_telling = step.state == StepState::planned ? may_speak : step.state != StepState::applied;
    if (style.verbosity >= 0 && is_worth_telling) show(render_step_state(step, style));
  };
  return {ask, tell};
}

int run_fix(const FixSettings& settings, const std::string& journal) {
  const DiagnosisSettings& diagnosis = settings.diagnosis;
  check_outputs(settings.output);
  prepare_diagnosis(diagnosis);
  const PlanningChoices choices{diagnosis.selection, settings.output.fail_on == FailOn::warn, settings.index, journal,
                                current_environment()};
  Examiner examiner = examiner_for(diagnosis);
  bool lacks_consent = false;
  Mended mended = mend(choices, names_application(diagnosis), examiner, dialogue_for(settings, lacks_consent));

  if (names_application(diagnosis)) forget_others(mended.record);
  Subject subject = subject_of_this_machine(mended.record, diagnosis);
  if (!diagnosis.label.empty()) subject.name = diagnosis.label;
  Report report = judge(std::make_shared<const Record>(std::move(mended.record)), diagnosis.selection, subject);
  report.fixing = mended.fixing;
  if (!mended.fixing.steps.empty() && !lacks_consent && !settings.dry_run && diagnosis.verbosity >= 0) show("\n");
  // The other formats hold only the check.
  if (!matches_any({"terminal", "json"}, settings.output.format))
    show(render_fixing(with_secrets_masked(report), style_for(stderr, diagnosis.verbosity)));
  deliver(report, settings.output, diagnosis.verbosity, diagnosis.redaction());

  if (report.run.complete && lacks_consent && !mended.fixing.changed) {
    say(lack_of_consent());
    return kExitBadInput;
  }
  report.verdict = mended.fixing.verdict;
  return exit_status(report, settings.output.fail_on);
}

void refuse_what_cannot_apply(const FixSettings& settings) {
  if (!settings.diagnosis.root.empty() || !settings.diagnosis.from.empty())
    reject("fix changes the machine that it runs on, so it takes neither --from nor --root");
  if (!settings.undo) return;
  for (const auto& name : settings.given) {
    if (!matches_any({"undo", "yes", "dry-run", "format", "verbose", "quiet"}, name))
      reject("--undo takes back the whole last fix, and has no use for --{}", name);
  }
  if (!matches_any({"terminal", "json"}, settings.output.format)) reject("--undo has the formats terminal and json");
}

}  // namespace

std::string fix_to_offer(const Report& report, const DiagnosisSettings& settings) {
  const auto has_action = [](const Finding& finding) {
    return std::ranges::any_of(firm_actions(finding),
                               [](const Action& one) { return !holds_alternative<Manual>(one); });
  };
  if (report.subject.kind != SubjectKind::host || std::ranges::none_of(report.findings, has_action)) return {};
  const Environment variables = current_environment();
  const PlanningChoices choices{.selection = settings.selection,
                                .journal_folder = journal_folder(variables).value_or("/"),
                                .variables = variables};
  if (!can_be_mended(*report.record, choices)) return {};
  Strings words = {"rocmcheck", "fix"};
  append(words, rerun(Context(*report.record), {}).words);
  return shell_command(words, Context(*report.record).shell());
}

Subcommand fix_command() {
  const auto settings = std::make_shared<FixSettings>();
  DiagnosisSettings& diagnosis = settings->diagnosis;
  const auto run = [settings](const Strings&) {
    refuse_what_cannot_apply(*settings);
    if (const auto user = or_reject(act_as_invoker()); user && settings->diagnosis.verbosity >= 0)
      say(text("working as {}, who ran sudo, and as root only where a step needs it.", *user));
    const std::string journal = or_reject(journal_folder(current_environment()));
    const auto lock = settings->dry_run ? nullptr : or_reject(lock_journal(journal));
    return settings->undo ? undo_last_fix(*settings, journal) : run_fix(*settings, journal);
  };
  Options refused = source_options(diagnosis);
  for (Option& option : refused) option.help = "Refused: fix changes only the machine that it runs on";
  const Options options = joined(
      {{flag("--dry-run", "Show the plan, and change nothing", settings->dry_run),
        flag("-y,--yes", "Apply every step without asking, also installs and the restart of a service", settings->yes),
        flag("--undo", "Take the last fix back; again for the one before", settings->undo),
        text_option("--index", "URL", "Install PyTorch from this mirror of its index", settings->index)},
       measuring_options(diagnosis),
       application_options(diagnosis),
       selection_options(diagnosis.selection),
       output_options(settings->output),
       {fail_on_option(settings->output), config_option(diagnosis.selection, diagnosis.request)},
       privacy_options(diagnosis),
       verbosity_options(diagnosis.verbosity),
       refused});
  return {"fix", "", "Apply the fixes, with consent, and check again", noting_use(options, settings->given), run};
}

}  // namespace rocmcheck
