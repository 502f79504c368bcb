#include "os/windows/registry.h"

#include <cstring>

#include "model/windows.h"
#include "os/account_variables.h"

namespace rocmcheck {
namespace {

// Drivers keep some numbers as plain bytes.
std::optional<std::string> as_registry_text(DWORD type, std::string_view bytes) {
  if (type == REG_SZ || type == REG_EXPAND_SZ || type == REG_MULTI_SZ) {
    std::wstring utf16(bytes.size() / sizeof(wchar_t), L'\0');
    std::memcpy(utf16.data(), std::to_address(bytes.begin()), utf16.size() * sizeof(wchar_t));
    const std::string items = narrow(utf16);
    if (type != REG_MULTI_SZ) return items.substr(0, items.find('\0'));
    return join(tokens(items, std::string_view("\0", 1)), "\n");
  }
  if (bytes.size() != sizeof(uint32_t) && bytes.size() != sizeof(uint64_t)) return std::nullopt;
  uint64_t number = 0;
  std::memcpy(&number, std::to_address(bytes.begin()), bytes.size());
  return std::to_string(number);
}

}  // namespace

Result<RegistryKey> open_key(const std::string& name, REGSAM access) {
  HKEY root = name.starts_with("HKCU") ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE;
  HKEY key = nullptr;
  const LSTATUS status = RegOpenKeyExW(root, wide(name.substr(name.find('\\') + 1)).c_str(), 0, access, &key);
  if (status != ERROR_SUCCESS) return windows_failure(name, static_cast<DWORD>(status));
  return RegistryKey(key, RegCloseKey);
}

std::optional<std::string> registry_value(HKEY key, const std::string& name) {
  const std::wstring wanted = wide(name);
  DWORD type = 0;
  DWORD size = 0;
  if (RegQueryValueExW(key, wanted.c_str(), nullptr, nullptr, nullptr, &size) != ERROR_SUCCESS) return std::nullopt;
  std::string bytes(size, '\0');
  if (RegQueryValueExW(key, wanted.c_str(), nullptr, &type, reinterpret_cast<BYTE*>(bytes.data()), &size) !=
      ERROR_SUCCESS)
    return std::nullopt;
  return as_registry_text(type, bytes.substr(0, size));
}

Environment values_of(HKEY key) {
  Environment values;
  std::array<wchar_t, 16384> buffer;  // The longest name that a value can have.
  for (DWORD index = 0;; ++index) {
    DWORD length = buffer.size();
    if (RegEnumValueW(key, index, buffer.data(), &length, nullptr, nullptr, nullptr, nullptr) != ERROR_SUCCESS) break;
    const std::string name = narrow({buffer.data(), length});
    if (const auto value = registry_value(key, name)) values[name] = *value;
  }
  return values;
}

Result<std::optional<std::string>> read_account_variable(const std::string& name) {
  return open_key(kAccountVariablesKey, KEY_QUERY_VALUE).map([&](const RegistryKey& key) {
    return registry_value(key.get(), name);
  });
}

Result<void> write_account_variable(const std::string& name, const std::optional<std::string>& value) {
  const auto key = open_key(kAccountVariablesKey, KEY_SET_VALUE);
  if (!key) return failure(key.error());
  LSTATUS status = ERROR_SUCCESS;
  if (value) {
    // The same choice of type as setx makes.
    const DWORD type = has_text(*value, "%") ? REG_EXPAND_SZ : REG_SZ;
    const std::wstring utf16 = wide(*value);
    status = RegSetValueExW(key->get(), wide(name).c_str(), 0, type, reinterpret_cast<const BYTE*>(utf16.c_str()),
                            static_cast<DWORD>((utf16.size() + 1) * sizeof(wchar_t)));
  } else {
    status = RegDeleteValueW(key->get(), wide(name).c_str());
  }
  if (status != ERROR_SUCCESS && status != ERROR_FILE_NOT_FOUND)
    return windows_failure(text("cannot change {} in {}", name, kAccountVariablesKey), static_cast<DWORD>(status));

  // Explorer then gives the new variables to the programs that it starts.
  constexpr UINT kPatienceMilliseconds = 1000;
  SendMessageTimeoutW(HWND_BROADCAST, WM_SETTINGCHANGE, 0, reinterpret_cast<LPARAM>(L"Environment"), SMTO_ABORTIFHUNG,
                      kPatienceMilliseconds, nullptr);
  return {};
}

}  // namespace rocmcheck
