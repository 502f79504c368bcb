#include "cli/console.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "report/redaction.h"

namespace rocmcheck {

Subcommand render_command() {
  const auto output = std::make_shared<OutputSettings>(OutputSettings{.fail_on = FailOn::never});
  const auto verbosity = std::make_shared<int>();
  const auto no_redact = std::make_shared<bool>();
  const auto run = [output, verbosity, no_redact](const Strings& paths) {
    if (paths.size() > 1) reject("render takes one report");
    check_outputs(*output);
    Report report = read_report(paths.front());
    say(text("the commands in this report come from whoever wrote {}. Read them before you run them.", paths.front()));
    const std::string host_name = host_name_in(report);
    const bool redacts = !host_name.empty() && !*no_redact;
    if (redacts && report.subject.name == host_name) report.subject.name = kUnnamedMachine;
    deliver(report, *output, *verbosity, redacts ? Redaction::on : Redaction::off);
    return output->fail_on == FailOn::never ? 0 : exit_status(report, output->fail_on);
  };
  return {"render", "REPORT", "A saved report or a capture in another format",
          joined({output_options(*output),
                  {fail_on_option(*output), no_redact_option(*no_redact)},
                  verbosity_options(*verbosity)}),
          run};
}

}  // namespace rocmcheck
