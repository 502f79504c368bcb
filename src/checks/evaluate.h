#pragma once

#include "checks/context.h"

// Walks the table: judges each selected check on each of its subjects, and leaves one cause with one failure.
namespace rocmcheck {

struct Evaluation {
  std::vector<Finding> findings;
  QuotedSteps quoted_steps;
};

// With waivers applied. It also serves while the record is still growing.
Evaluation evaluate_checks(const Context& context, const Selection& selection);

// An outcome with its advice put into words.
Finding as_finding(Outcome outcome, const CheckId& id, std::optional<GpuIndex> gpu = std::nullopt,
                   Shell shell = Shell::sh);

}  // namespace rocmcheck
