#pragma once

#include <map>

#include "model/operators.h"

// What kind of thing an operator is. configs/operator-traits.toml explains each trait.
namespace rocmcheck {

ROCMCHECK_ENUM(Trait, composite, has_backward_kernel, building_block, product, sum, rounds_in_steps, amplifies,
               builds_kernels, selects, view)

bool has_trait(const OperatorName& name, Trait trait);

// Whether PyTorch computes that pass by calling simpler operators.
bool is_composite(const OperatorName& name, Phase phase);

// Their globs, by their names.
const std::map<std::string, Strings>& all_traits();

}  // namespace rocmcheck
