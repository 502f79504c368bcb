#include "checks/evaluate.h"
#include "checks/review.h"
#include "cli/config.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "fixes/shell.h"
#include "model/record.h"
#include "os/interrupts.h"
#include "os/process.h"

// `env` prints the variables that `exec` applies.
namespace rocmcheck {
namespace {

std::shared_ptr<DiagnosisSettings> passive_settings() {
  return std::make_shared<DiagnosisSettings>(
      DiagnosisSettings{.request = {.level = Level::passive}, .is_for_direct_start = true, .no_redact = true});
}

Options shared_options(DiagnosisSettings& settings) {
  Options refused = source_options(settings);
  for (Option& option : refused) {
    option.help = "Refused: the variables must come from this machine";
    option.take = [](const std::string&) { reject("the variables must come from this machine, not from a file"); };
  }
  return joined({measuring_options(settings),
                 refused,
                 {config_option(settings.selection, settings.request)},
                 verbosity_options(settings.verbosity)});
}

EnvironmentChange change_in(const Report& report) { return {report.environment.set, report.environment.unset}; }

Review review_of(const Report& report) { return review_runs(report.record->runs, report.record->request.tolerances); }

// What a second run would still find: its files are judged anew, and a fault stays unless these variables cure it.
std::vector<Finding> unmended_failures(const Report& report, const Selection& selection) {
  const Review review = review_of(report);
  Record after{.request = report.record->request, .inspection = report.record->inspection};
  Environment& environment = after.inspection.applications.front().process.environment;
  environment = change_in(report).applied_to(environment);
  if (!report.record->runs.empty()) {
    const bool is_cured = review.cure && review.cure->is_whole();
    after.runs = {is_cured ? *review.cure->confirmation : *review.judged};
    after.runs.front().conditions.change = {};
  }
  return filtered(evaluate_checks(Context(after, selection.policy), selection).findings,
                  [](const Finding& finding) { return finding.status >= Status::error && !finding.waiver; });
}

bool is_disproved(const Report& report) {
  const Review review = review_of(report);
  return !review.faults.empty() && !(review.cure && review.cure->is_whole());
}

Option shell_option(std::optional<Shell>& shell) {
  Strings choices = names_of<Shell>();
  choices.insert(choices.begin() + 1, {"bash", "zsh"});
  const auto take = [&shell](const std::string& given) { shell = parse_enum<Shell>(given).value_or(Shell::sh); };
  return {"--shell", "S", "The syntax; default that of the calling shell", take, choices};
}

void mention_failures(const Report& report, const DiagnosisSettings& settings) {
  Strings said;
  if (report.applications.empty() && report.coverage.empty())
    said.emplace_back("nothing was judged: there is no active PyTorch and no ROCm. Name an application with --app.");
  for (const Finding& finding : unmended_failures(report, settings.selection))
    add_once(said, text("{}: {}. Run rocmcheck for the fix.", finding.id, finding.title));
  for (const auto& line : settings.verbosity >= 0 ? said : Strings{}) say(line);
}

}  // namespace

Subcommand env_command() {
  const auto settings = passive_settings();
  const auto asked = std::make_shared<std::optional<Shell>>();
  const auto run = [settings, asked](const Strings&) {
    const Shell shell = asked->value_or(calling_shell());
    const Report report = diagnose(*settings);
    if (!report.run.complete) return kExitInterrupted;
    const Strings spelled = spell_change(change_in(report), shell);
    if (!spelled.empty()) print(join(spelled, shell == Shell::docker ? " " : "\n") + "\n");
    if (shell == Shell::docker && !report.environment.unset.empty())
      say(text("keep {} out of the container; Docker has no option for that.",
               join(report.environment.unset, " and ")));
    mention_failures(report, *settings);
    return spelled.empty() || is_disproved(report) ? exit_status(report, FailOn::fail) : 0;
  };
  return {"env", "", "Print the variables that make it work",
          joined({{shell_option(*asked)}, shared_options(*settings)}), run};
}

Subcommand exec_command() {
  const auto settings = passive_settings();
  const auto run = [settings](const Strings& command) {
    settings->command = command;
    const Report report = diagnose(*settings);
    if (was_interrupted()) return kExitInterrupted;
    mention_failures(report, *settings);
    // The command takes this process's place, so signals and the exit status need no passing on.
    release_interrupts();
    const Error error = replace_process(command, change_in(report).applied_to(current_environment()));
    say(error.message);
    return error.is_not_found() ? 127 : 126;
  };
  return {.name = "exec",
          .operands = "-- COMMAND...",
          .summary = "Run a command with those variables",
          .options = shared_options(*settings),
          .run = run,
          .passes_on_words = true};
}

}  // namespace rocmcheck
