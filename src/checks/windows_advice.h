#pragma once

#include "checks/context.h"
#include "checks/outcome.h"
#include "model/software.h"

// What to do on Windows, where that differs from Linux.
namespace rocmcheck {

// "Adrenalin 26.1.1, driver 32.0.21041.1000". Empty if neither is known.
std::string driver_versions(const Gpu& gpu);
Manual update_adrenalin();
Manual repair_cpp_runtime();

Advice provide_dll(const Context& context, const Library& lost);
// For a program that starts from the desktop.
Advice change_account_variables(const EnvironmentChange& change);
Advice new_windows_environment(const std::string& build, const Strings& pip_arguments);

// If the check in question passed with another copy of HIP, adds that and how to have it loaded.
std::optional<Outcome> with_other_hip(const Context& context, Outcome found);

}  // namespace rocmcheck
