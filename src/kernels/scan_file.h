#pragma once

#include "host/host.h"
#include "kernels/inventory_builder.h"

namespace rocmcheck {

// Goes by content, not by name. A file of no known kind has the format `none`; a damaged one has an error.
Inventory scan_file(const Host& host, const std::string& path, const ScanOptions& options);

}  // namespace rocmcheck
