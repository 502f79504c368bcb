#pragma once

#include "base/result.h"
#include "kernels/inventory_builder.h"

namespace rocmcheck {

// The GPU code in a file, a folder or a wheel on this machine. Inside folders, files without any are left out.
Result<std::vector<Inventory>> scan_path(const std::string& path, const ScanOptions& options);

}  // namespace rocmcheck
