#pragma once

#include "workloads/data/dataset.h"

// The file formats of the data sets. All throw BadInput.
namespace rocmcheck {

// The bytes of an IDX file whose items have these sizes.
std::string parse_idx(std::string_view file, const Sizes& item_sizes);
Split parse_cifar_binary(std::string_view file);
// Walks the pickle's opcodes for the labels and the pixels. Nothing in it is run.
Split parse_cifar_pickle(std::string_view file);

}  // namespace rocmcheck
