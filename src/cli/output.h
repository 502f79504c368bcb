#pragma once

#include "cli/command.h"
#include "model/report.h"

// Where a report goes, and the exit status that it earns.
namespace rocmcheck {

ROCMCHECK_ENUM(FailOn, fail, warn, never)

struct OutputSettings {
  std::string format = "terminal";
  Strings files;
  FailOn fail_on = FailOn::fail;
};

Options output_options(OutputSettings& settings);
Option fail_on_option(OutputSettings& settings);

// Both throw BadInput. The first is for before the run, so that a long one is not wasted.
void check_outputs(const OutputSettings& settings);
void deliver(const Report& report, const OutputSettings& settings, int verbosity);

int exit_status(const Diagnosis& report, FailOn fail_on);

}  // namespace rocmcheck
