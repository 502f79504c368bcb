#pragma once

#include "checks/context.h"

// Fixes worded for this machine's distribution, Python, container engine and shell.
namespace rocmcheck {

// Quoted for a shell, with the $HOME and $USER that redaction leaves still expanding.
std::string path_word(const std::string& path);
bool is_like(const Context& context, std::string_view distribution);

// "NAME=value", and the files that set it.
Strings variable_evidence(const Context& context, const std::string& name);
Strings mishap_evidence(const Mishap& mishap);

Fix change_variables(const Context& context, const EnvironmentChange& change, std::string summary = "");
Fix add_kernel_parameter(const Context& context, const std::string& parameter, const std::string& before = "");
Fix remove_kernel_parameter(const Context& context, const std::string& parameter);
std::string rebuild_initramfs(const Context& context);
// The command that updates or installs a package, by its names in Debian and elsewhere.
Strings install_package(const Context& context, const std::string& debian_name, const std::string& other_name);

std::string pip(const Context& context, const std::string& arguments);
// A PyTorch with native kernels for the GPU in question.
Fix install_pytorch(const Context& context);
// The same where the installed code lacks the GPU: also for a ROCm without PyTorch, and with a word on risky overrides.
Fix get_native_code(const Context& context);

}  // namespace rocmcheck
