#pragma once

#include "host/host.h"
#include "kernels/inventory_builder.h"

// Folders in which libraries keep GPU code or tuning data. Each counts as one bundle.
namespace rocmcheck {

// rocBLAS and hipBLASLt. A target counts only with both an index and readable code.
Inventory scan_tensile(const Host& host, const std::string& folder);
Inventory scan_aotriton(const Host& host, const std::string& folder);
Inventory scan_miopen(const Host& host, const std::string& folder);

// Whichever of the above the folder's contents call for.
std::optional<Inventory> scan_data_folder(const Host& host, const std::string& folder);

}  // namespace rocmcheck
