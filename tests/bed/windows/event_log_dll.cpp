// Wine has no event log. This wevtapi.dll gives each query the lines of C:\events.xml, as recorded events.

#include <windows.h>

#include <array>
#include <cstdio>
#include <cstring>

namespace {

thread_local std::array<char, 2048> event;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

__declspec(dllexport) void* EvtQuery(void* /*session*/, const wchar_t* /*channel*/, const wchar_t* /*query*/,
                                     DWORD /*flags*/) {
  return std::fopen("C:\\events.xml", "rb");
}

__declspec(dllexport) BOOL EvtNext(void* query, DWORD /*most*/, void** events, DWORD /*timeout*/, DWORD /*flags*/,
                                   DWORD* count) {
  if (std::fgets(event.data(), event.size(), static_cast<std::FILE*>(query)) == nullptr) {
    SetLastError(ERROR_NO_MORE_ITEMS);
    return FALSE;
  }
  *events = event.data();
  *count = 1;
  return TRUE;
}

__declspec(dllexport) BOOL EvtRender(void* /*context*/, void* /*event*/, DWORD /*flags*/, DWORD size, void* buffer,
                                     DWORD* used, DWORD* /*properties*/) {
  const int count =
      MultiByteToWideChar(CP_UTF8, 0, event.data(), -1, static_cast<wchar_t*>(buffer), static_cast<int>(size / 2));
  *used = 2 * static_cast<DWORD>(count);
  return static_cast<BOOL>(count > 0);
}

__declspec(dllexport) BOOL EvtClose(void* handle) {
  if (handle != event.data()) std::fclose(static_cast<std::FILE*>(handle));
  return TRUE;
}
}
// NOLINTEND(readability-identifier-naming)
