#pragma once

#include "checks/context.h"

namespace rocmcheck {

// The measurement that a check needs, in the order in which they are made.
ROCMCHECK_ENUM(Stage, files, hsa, smi, hip, copies, kernel, torch, device)

// One finding for the machine, for each GPU, for each chosen GPU, or for each torch device under test.
ROCMCHECK_ENUM(Scope, machine, every_gpu, chosen_gpu, device)

struct Check {
  std::string id;
  std::string summary;
  Scope scope = Scope::machine;
  std::function<Outcome(const Context&)> judge;
  Strings after;
  Stage needs = Stage::files;
  Level level = Level::passive;
  bool is_about_amd = true;  // Left out with --cpu-only and --torch-device.
};

// Each comes after its prerequisites.
const std::vector<Check>& all_checks();
Strings check_ids();

}  // namespace rocmcheck
