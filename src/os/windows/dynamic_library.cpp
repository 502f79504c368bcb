#include "os/dynamic_library.h"

#include "os/windows/win32.h"

namespace rocmcheck {

// As PyTorch does: first with what lies beside the library, and only then with PATH too.
Result<DynamicLibrary> DynamicLibrary::load(const std::string& path) {
  const std::wstring name = full_path(path);
  HMODULE module =
      LoadLibraryExW(name.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  if (module == nullptr && GetLastError() == ERROR_MOD_NOT_FOUND)
    module = LoadLibraryExW(name.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (module == nullptr) return windows_failure(path, GetLastError());
  return DynamicLibrary(module, path);
}

void* DynamicLibrary::address_of(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace rocmcheck
