#include "os/privileges.h"

// No fix for Windows needs an administrator, and an elevated process still has its user's profile.
namespace rocmcheck {

Result<std::optional<std::string>> act_as_invoker() { return std::nullopt; }

void take_new_groups() {}

Result<void> run_as_root(Strings arguments, std::string_view /*input*/) {
  return failure("cannot run {} as an administrator", arguments.front());
}

}  // namespace rocmcheck
