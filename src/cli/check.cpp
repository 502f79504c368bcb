#include "cli/check.h"

#include "checks/selection.h"
#include "cli/config.h"
#include "cli/fix.h"
#include "os/process.h"
#include "probes/job.h"

namespace rocmcheck {
namespace {

// A script may run rocmcheck in some of its tasks only, and those must not wait for the rest. So it joins the job
// where it is itself the task, or where the collectives are asked for by name.
std::optional<Job> job_to_join(const DiagnosisSettings& settings) {
  const Selection& selection = settings.selection;
  const Check* nodes = find_check("collective.nodes"_check);
  const bool is_live = settings.from.empty() && settings.root.empty() && !settings.request.cpu_only;
  if (!is_live || !contains(checks_to_run(selection, settings.request.level), nodes)) return std::nullopt;

  const auto names_collectives = [](const std::string& glob) { return glob.starts_with("collective"); };
  const bool is_asked_for = std::ranges::any_of(selection.only, names_collectives) ||
                            std::ranges::any_of(selection.require, names_collectives);
  if (!is_asked_for && !is_launcher(parent_command_line())) return std::nullopt;
  return job_in(current_environment());
}

}  // namespace

Options check_options(CheckSettings& settings) {
  DiagnosisSettings& diagnosis = settings.diagnosis;
  return joined({measuring_options(diagnosis),
                 application_options(diagnosis),
                 source_options(diagnosis),
                 {target_option("With --from, judge the capture as if it had these GPUs", diagnosis.targets)},
                 selection_options(diagnosis.selection),
                 output_options(settings.output),
                 {fail_on_option(settings.output), config_option(diagnosis.selection, diagnosis.request)},
                 privacy_options(diagnosis),
                 verbosity_options(diagnosis.verbosity)});
}

int run_check(const CheckSettings& settings) {
  const auto& [diagnosis, output] = settings;
  check_outputs(output);
  Report report = diagnose(diagnosis);
  if (output.format == "terminal") report.overview.fix_command = fix_to_offer(report, diagnosis);
  deliver(report, output, diagnosis.verbosity, diagnosis.redaction());
  return exit_status(report, output.fail_on);
}

Subcommand check_command() {
  const auto settings = std::make_shared<CheckSettings>();
  const auto run = [settings](const Strings&) {
    DiagnosisSettings& diagnosis = settings->diagnosis;
    diagnosis.request.job = job_to_join(diagnosis);
    diagnosis.may_ask = !diagnosis.request.job;
    return run_check(*settings);
  };
  return {"check", "", "Diagnose this machine", check_options(*settings), run};
}

}  // namespace rocmcheck
