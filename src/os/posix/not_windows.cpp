// What only Windows has.

#include "os/account_variables.h"
#include "os/windows_system.h"

namespace rocmcheck {

const WindowsSystem* this_windows() { return nullptr; }

Result<std::optional<std::string>> read_account_variable(const std::string& name) {
  return failure("{} is a variable of a Windows account", name);
}

Result<void> write_account_variable(const std::string& name, const std::optional<std::string>& /*value*/) {
  return failure(read_account_variable(name).error());
}

}  // namespace rocmcheck
