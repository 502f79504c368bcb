#pragma once

#include "host/host.h"
#include "model/process.h"
#include "model/software.h"

// How Python lies on Windows.
namespace rocmcheck {

// That of the active environment, and then the one on PATH.
Strings usual_windows_interpreters(const Host& host, const Process& process);

// Follows the rules of Python's start-up and of its site module.
Python read_windows_layout(const Host& host, const Process& process, const std::string& executable);

}  // namespace rocmcheck
