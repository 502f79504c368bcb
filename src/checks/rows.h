#pragma once

#include "checks/table.h"

// The parts of the table of checks, and what their rows share.
namespace rocmcheck {

inline const std::vector<PlatformKind> kLinux = {PlatformKind::linux_};
inline const std::vector<PlatformKind> kWsl = {PlatformKind::wsl};
inline const std::vector<PlatformKind> kWindows = {PlatformKind::windows};
inline const std::vector<PlatformKind> kLinuxMachines = {PlatformKind::linux_, PlatformKind::wsl};
inline const std::vector<PlatformKind> kMachines = {PlatformKind::linux_, PlatformKind::wsl, PlatformKind::windows};
inline const std::vector<PlatformKind> kAllButWindows = {PlatformKind::linux_, PlatformKind::wsl, PlatformKind::image};
inline const std::vector<PlatformKind> kImage = {PlatformKind::image};

template <class Argument>
auto with(Outcome (*judge)(const Context&, Argument), std::decay_t<Argument> argument) {
  return [=](const Context& context) { return judge(context, argument); };
}

std::vector<Check> machine_checks();
std::vector<Check> software_checks();
std::vector<Check> windows_software_checks();
std::vector<Check> runtime_checks();
std::vector<Check> device_checks();
std::vector<Check> collective_checks();
std::vector<Check> soak_checks();
std::vector<Check> program_checks();
std::vector<Check> run_checks();

}  // namespace rocmcheck
