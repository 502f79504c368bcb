#include "cli/output.h"

#include "base/lists.h"
#include "cli/console.h"
#include "os/console.h"
#include "os/files.h"
#include "report/formats.h"
#include "report/redaction.h"

namespace rocmcheck {
namespace {

std::string render(const Report& report, const Format& format, const TerminalStyle& style) {
  return format.render != nullptr ? format.render(report) : render_terminal(report, style);
}

std::string render_for_posting(const Report& report, const Format& format, const TerminalStyle& style,
                               Redaction redaction) {
  if (redaction == Redaction::off) return render(report, format, style);
  return render(redacted(report, format.holds_record), format, style);
}

}  // namespace

Options output_options(OutputSettings& settings) {
  Option format = text_option("--format", "F", "The format of standard output", settings.format);
  format.choices = mapped(formats(), &Format::name);
  return {format,
          list_option("-o,--output", "FILE", "Also write a report, in the format of its extension", settings.files)};
}

Option fail_on_option(OutputSettings& settings) {
  return enum_option("--fail-on", "STATUS", "What makes the exit status 1; default " + name_of(settings.fail_on),
                     settings.fail_on);
}

void check_outputs(const OutputSettings& settings) {
  for (const auto& path : settings.files) {
    format_of_file(formats(), path);
    or_reject(check_writable(path));
  }
}

Report for_standard_output(const Report& report) {
  return terminal_width(stdout) ? with_secrets_masked(report) : redacted(report, false);
}

// One place that cannot be written costs none of the others.
void deliver(const Report& report, const OutputSettings& settings, int verbosity, Redaction redaction) {
  Strings errors;
  for (const auto& path : settings.files) {
    const auto written = write_atomically(
        path, render_for_posting(report, format_of_file(formats(), path), {.verbosity = verbosity}, redaction));
    if (!written) errors.push_back(written.error().message);
  }
  const Format& format = *first_with(formats(), &Format::name, settings.format);
  std::FILE* stream = settings.is_for_standard_error ? stderr : stdout;
  const TerminalStyle style = style_for(stream, verbosity);
  const bool is_for_reader = format.render == nullptr && redaction == Redaction::on && terminal_width(stream);
  const std::string rendered = is_for_reader ? render_terminal(with_secrets_masked(report), style)
                                             : render_for_posting(report, format, style, redaction);
  if (settings.is_for_standard_error) {
    show(rendered);
  } else {
    print(rendered);
  }
  if (!errors.empty()) reject("{}", join(errors, "; "));
}

int exit_status(const Diagnosis& report, FailOn fail_on) {
  if (!report.run.complete) return kExitInterrupted;
  if (fail_on == FailOn::never) return 0;
  if (report.verdict == Status::error) return kExitBadInput;
  return report.verdict >= (fail_on == FailOn::warn ? Status::warn : Status::fail) ? kExitFindings : 0;
}

}  // namespace rocmcheck
