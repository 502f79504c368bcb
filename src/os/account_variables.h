#pragma once

#include <optional>

#include "base/result.h"

// The variables that Windows keeps for this user, and gives to each program that the desktop starts.
namespace rocmcheck {

Result<std::optional<std::string>> read_account_variable(const std::string& name);
// Nothing removes it.
Result<void> write_account_variable(const std::string& name, const std::optional<std::string>& value);

}  // namespace rocmcheck
