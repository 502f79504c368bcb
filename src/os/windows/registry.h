#pragma once

#include "base/environment.h"
#include "os/windows/win32.h"

namespace rocmcheck {

using RegistryKey = std::shared_ptr<std::remove_pointer_t<HKEY>>;

// The name starts with HKLM\ or HKCU\.
Result<RegistryKey> open_key(const std::string& name, REGSAM access);

// As WindowsSystem::registry_values() gives them. Variables in a text are left as they are.
Environment values_of(HKEY key);
// In the same form. Absent if there is none.
std::optional<std::string> registry_value(HKEY key, const std::string& name);

}  // namespace rocmcheck
