#pragma once

#include "catalog/releases.h"
#include "model/action.h"

// Windows' problem codes, and what AMD's wheels need there. configs/windows.toml explains the fields.
namespace rocmcheck {

struct DeviceProblem {
  std::vector<uint32_t> codes;
  std::string meaning;
  std::string fix;
  std::vector<Need> needs;
  std::string source;
  ROCMCHECK_FIELDS(codes, meaning, fix, needs, source)
};

struct DriverNeed {
  Strings torch;
  VersionRange adrenalin;
  std::string name;
  std::string source;
  ROCMCHECK_FIELDS(torch, adrenalin, name, source)
};

const DeviceProblem& device_problem(uint32_t code);
// Null for a build that names no driver.
const DriverNeed* driver_needed_by(const std::string& torch_version);
const Version& first_wheels_for_spaces();

}  // namespace rocmcheck
