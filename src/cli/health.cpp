#include "base/lists.h"
#include "cli/config.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "report/headline.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

// Jobs bring their own Python, so the one that the scheduler's daemon finds says nothing about the node.
const Strings kNodeChecks = {"gpu.*", "driver.*", "access.*", "pcie.*", "rocm.policy"};

std::string one_line(const Report& report) {
  const auto problems =
      filtered(grouped_findings(report, Status::warn), [](const FindingGroup& one) { return !one.finding->waiver; });
  if (!report.run.complete) return headline(report);
  if (problems.empty()) return "Nothing failed.";
  const Status status = problems.front().finding->status;
  const auto more =
      std::ranges::count(problems, status, [](const FindingGroup& one) { return one.finding->status; }) - 1;
  const FindingGroup& worst = problems.front();
  return printable(text("{}{}: {}{}{}", status == Status::warn ? "Nothing failed. Warning: " : "", worst.finding->id,
                        subject_prefix(report, worst), worst.finding->title,
                        more > 0 ? text(" (and {} more)", more) : ""));
}

}  // namespace

// It has no --require, which would make a failure of a busy GPU or an undecided check.
Subcommand health_command() {
  const auto settings =
      std::make_shared<DiagnosisSettings>(DiagnosisSettings{.request = {.level = Level::passive}, .verbosity = -1});
  const auto run = [settings](const Strings&) {
    Selection& selection = settings->selection;
    if (selection.only.empty() && settings->request.level == Level::passive) {
      selection.only = kNodeChecks;
      selection.skip.emplace_back("kernels.policy");
    }
    const Report report = diagnose(*settings);
    print(one_line(for_standard_output(report)) + "\n");
    return exit_status(report, FailOn::fail);
  };
  return {"health", "", "A node's worst failure in one line, for a scheduler",
          joined({measuring_options(*settings),
                  filtered(selection_options(settings->selection),
                           [](const Option& option) { return option.long_name() != "require"; }),
                  {config_option(settings->selection, settings->request)}}),
          run};
}

}  // namespace rocmcheck
