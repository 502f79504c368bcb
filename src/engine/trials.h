#pragma once

#include "engine/progress.h"

namespace rocmcheck {

// Runs ROCm and PyTorch as far as the level goes: under each proposed environment until one works, and then under the
// workarounds for whatever still goes wrong. Fails only for --data or --gpu that cannot be used.
Result<void> run_trials(Facts& facts, const Selection& selection, const Progress& progress);

}  // namespace rocmcheck
