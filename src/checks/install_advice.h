#pragma once

#include "checks/context.h"

// Which build of PyTorch, or of a package beside it, to install. A program on ggml gets advice of its own instead.
namespace rocmcheck {

// A PyTorch with native kernels for the GPU in question, and never the one that is installed.
Advice install_pytorch(const Context& context);
// The same where the installed code lacks the GPU: also for a ROCm without PyTorch, and with a word on overrides.
Advice get_native_code(const Context& context);
// For an install that has lost files.
Advice reinstall_pytorch(const Context& context);
// A build of that package with code for the target.
Advice get_native_extension(const Context& context, const std::string& package, GfxTarget target);
// The build of that package that fits the installed PyTorch.
Advice refit_package(const Context& context, const std::string& package);
// Why the installed PyTorch is a suspect when something goes wrong: it is a nightly, or old.
std::optional<std::string> doubt_about_build(const Context& context);

// In a new environment.
Advice install_pytorch_apart(const Context& context);

}  // namespace rocmcheck
