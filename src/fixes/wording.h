#pragma once

#include "model/report.h"

namespace rocmcheck {

// The sentences, commands and needs of these actions, in their order.
Fix word_fix(Advice actions, Shell shell = Shell::sh);

}  // namespace rocmcheck
