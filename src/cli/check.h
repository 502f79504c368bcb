#pragma once

#include "cli/diagnosis.h"

// `rocmcheck check`, which `soak` builds on.
namespace rocmcheck {

struct CheckSettings {
  DiagnosisSettings diagnosis;
  OutputSettings output;
};

// They write into `settings`, which must outlive them.
Options check_options(CheckSettings& settings);
// Gives the exit status. Throws BadInput.
int run_check(const CheckSettings& settings);

}  // namespace rocmcheck
