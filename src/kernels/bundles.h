#pragma once

#include "host/bytes.h"
#include "kernels/inventory_builder.h"

// clang's offload bundles, plain and compressed.
namespace rocmcheck {

bool starts_with_bundle(const Bytes& bytes);

// Adds each bundle of a section or a file, and returns the longest run of zeros around them. Throws BadInput.
uint64_t read_bundles(const Bytes& bytes, const ScanOptions& options, Inventory& inventory);

// The target at the end of an entry id such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
std::optional<TargetId> target_of_entry_id(std::string_view id);

}  // namespace rocmcheck
