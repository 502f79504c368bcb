#include "cli/config.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "model/shell.h"
#include "report/wording.h"

// `env` prints the variables that `exec` applies.
namespace rocmcheck {
namespace {

std::shared_ptr<DiagnosisSettings> passive_settings() {
  return std::make_shared<DiagnosisSettings>(
      DiagnosisSettings{.request = {.level = Level::passive}, .no_redact = true});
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

// Says on standard error what the variables do not mend.
void mention_failures(const Report& report, int verbosity) {
  const bool has_change = !change_in(report).empty();
  for (const FindingGroup& group : grouped_findings(report, Status::error)) {
    const bool is_mended = has_change && matches_any({"override.*", "visibility.integrated"}, group.finding->id);
    if (verbosity >= 0 && !is_mended)
      say(text("{}: {}. Run rocmcheck for the fix.", group.finding->id, group.finding->title));
  }
}

}  // namespace

Subcommand env_command() {
  const auto settings = passive_settings();
  const auto shell = std::make_shared<Shell>(login_shell(current_environment()));
  const auto run = [settings, shell](const Strings&) {
    const Report report = diagnose(*settings);
    if (!report.run.complete) return kExitInterrupted;
    const Strings spelled = spell_change(change_in(report), *shell);
    if (!spelled.empty()) print(join(spelled, *shell == Shell::docker ? " " : "\n") + "\n");
    mention_failures(report, settings->verbosity);
    const auto& cure = report.facts.remedy.cure;
    const bool is_disproved = cure && !cure->found;
    return spelled.empty() || is_disproved ? exit_status(report, FailOn::fail) : 0;
  };
  return {
      "env", "", "Print the variables that make it work",
      joined({{enum_option("--shell", "S", "The syntax; default that of $SHELL", *shell)}, shared_options(*settings)}),
      run};
}

Subcommand exec_command() {
  const auto settings = passive_settings();
  const auto run = [settings](const Strings& command) {
    const Report report = diagnose(*settings);
    if (was_interrupted()) return kExitInterrupted;
    mention_failures(report, settings->verbosity);
    // The command takes this process's place, so signals and the exit status need no passing on.
    release_interrupts();
    const Error error = replace_process(command, change_in(report).applied_to(current_environment()));
    say(error.message);
    return error.is_not_found() ? 127 : 126;
  };
  return {"exec", "-- COMMAND...", "Run a command with those variables", shared_options(*settings), run};
}

}  // namespace rocmcheck
