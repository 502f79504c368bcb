#include "catalog/windows.h"

#include "base/lists.h"
#include "catalog/config_file.h"

namespace rocmcheck {
namespace {

struct SpacesInPaths {
  Version work_from;
  std::string source;
  ROCMCHECK_FIELDS(work_from, source)
};

struct WindowsFile {
  SpacesInPaths spaces;
  std::vector<DeviceProblem> problem;
  std::vector<DriverNeed> driver;
  ROCMCHECK_FIELDS(spaces, problem, driver)
};

const WindowsFile& windows_file() { return config_file<WindowsFile>("windows.toml"); }

}  // namespace

const DeviceProblem& device_problem(uint32_t code) {
  const auto& problems = windows_file().problem;
  const auto* known = first_where(problems, [&](const DeviceProblem& one) { return contains(one.codes, code); });
  return known != nullptr ? *known : problems.back();
}

const DriverNeed* driver_needed_by(const std::string& torch_version) {
  return first_where(windows_file().driver,
                     [&](const DriverNeed& one) { return matches_any(one.torch, torch_version); });
}

const Version& first_wheels_for_spaces() { return windows_file().spaces.work_from; }

}  // namespace rocmcheck
