#pragma once

#include "host/host.h"
#include "model/inspection.h"

// The facts of a Windows machine. None needs an administrator. The host must be one of Windows.
namespace rocmcheck {

// `variables` are all of the process's.
Process probe_windows_process(const Host& host, const Environment& variables);
// With the GPU variables that a program gets from the desktop, in place of those of the reader's shell.
Process as_started_from_desktop(const Host& host, const Process& reader);

WindowsPlatform probe_windows(const Host& host);
// In the order of their PCI addresses.
std::vector<Gpu> probe_windows_gpus(const Host& host);

// Those of AMD's GPUs in the last 30 days, the newest first. Absent where the log cannot be read.
std::optional<std::vector<LogLine>> read_gpu_resets(const Host& host);

std::string system_folder(const Host& host);

}  // namespace rocmcheck
