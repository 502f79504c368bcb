#pragma once

#include "kernels/scan_file.h"
#include "model/process.h"
#include "model/software.h"

namespace rocmcheck {

// Adds to software whose PyTorch or ggml is known: its installs, the DLLs that it would load, its packages and its
// GPU code.
void complete_windows_software(const Host& host, const Process& process, const ScanOptions& options,
                               Software& software);

}  // namespace rocmcheck
