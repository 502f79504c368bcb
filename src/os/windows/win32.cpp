#include "os/windows/win32.h"

#include <algorithm>

namespace rocmcheck {
namespace {

constexpr std::wstring_view kLongPrefix = LR"(\\?\)";
constexpr std::wstring_view kLongNetworkPrefix = LR"(\\?\UNC\)";

// Those that callers tell apart.
int errno_for(DWORD code) {
  switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
      return ENOENT;
    case ERROR_DIRECTORY:
      return ENOTDIR;
    case ERROR_ACCESS_DENIED:
      return EACCES;
    case ERROR_SHARING_VIOLATION:
      return EWOULDBLOCK;
    default:
      return EIO;
  }
}

}  // namespace

Handle owned(HANDLE handle) {
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE) return nullptr;
  return {handle, CloseHandle};
}

std::wstring wide(std::string_view utf8) {
  const int size = static_cast<int>(utf8.size());
  std::wstring utf16(utf8.size(), L'\0');
  utf16.resize(
      static_cast<size_t>(MultiByteToWideChar(CP_UTF8, 0, std::to_address(utf8.begin()), size, utf16.data(), size)));
  return utf16;
}

std::string narrow(std::wstring_view utf16) {
  const int size = static_cast<int>(utf16.size());
  std::string utf8(3 * utf16.size(), '\0');
  utf8.resize(static_cast<size_t>(
      WideCharToMultiByte(CP_UTF8, 0, std::to_address(utf16.begin()), size, utf8.data(), 3 * size, nullptr, nullptr)));
  return utf8;
}

std::wstring full_path(const std::string& path) {
  return text_from([&](wchar_t* out, DWORD size) { return GetFullPathNameW(wide(path).c_str(), size, out, nullptr); });
}

std::wstring long_path(const std::string& path) {
  std::wstring full = full_path(path);
  const bool is_device = full.starts_with(LR"(\\.\)");
  if (full.empty() || is_device || full.starts_with(kLongPrefix)) return full;
  if (full.starts_with(LR"(\\)")) return std::wstring(kLongNetworkPrefix) + full.substr(2);
  return std::wstring(kLongPrefix) + full;
}

std::string plain_path(std::wstring_view path) {
  std::string plain = narrow(path);
  if (path.starts_with(kLongNetworkPrefix)) {
    plain.replace(0, kLongNetworkPrefix.size(), "//");
  } else if (path.starts_with(kLongPrefix)) {
    plain.erase(0, kLongPrefix.size());
  }
  std::ranges::replace(plain, '\\', '/');
  return plain;
}

tl::unexpected<Error> windows_failure(std::string_view subject, DWORD code) {
  const std::wstring message = text_from([&](wchar_t* out, DWORD size) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0, out, size / 2,
                          nullptr);
  });
  return tl::unexpected(
      Error{trim(text("{}: [WinError {}] {}", subject, code, trim(narrow(message), " .\r\n"))), errno_for(code)});
}

}  // namespace rocmcheck
