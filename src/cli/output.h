#pragma once

#include "base/lists.h"
#include "cli/command.h"
#include "model/report.h"

// Where a report goes, and the exit status that it earns.
namespace rocmcheck {

ROCMCHECK_ENUM(FailOn, fail, warn, never)

// A report that comes from a file was redacted, or not, by whoever saved it.
enum class Redaction : uint8_t { on, off };

struct OutputSettings {
  std::string format = "terminal";
  Strings files;
  FailOn fail_on = FailOn::fail;
  bool is_for_standard_error = false;  // Where standard output is a program's.
};

// By the extension of its name. Throws BadInput.
template <class Format>
const Format& format_of_file(const std::vector<Format>& formats, const std::string& path) {
  const Format* format = first_where(formats, [&](const Format& one) { return lower(path).ends_with(one.extension); });
  if (format == nullptr)
    reject("-o {}: the name must end in one of {}", path, join(mapped(formats, &Format::extension), " "));
  return *format;
}

Options output_options(OutputSettings& settings);
Option fail_on_option(OutputSettings& settings);

// Both throw BadInput. The first is for before the run, so that a long one is not wasted.
void check_outputs(const OutputSettings& settings);
void deliver(const Report& report, const OutputSettings& settings, int verbosity, Redaction redaction);

// A terminal gets real paths. A pipe or a file may be posted, and is redacted.
Report for_standard_output(const Report& report);

int exit_status(const Diagnosis& report, FailOn fail_on);

}  // namespace rocmcheck
