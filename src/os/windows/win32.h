#pragma once

#include <windows.h>

#include <array>
#include <memory>

#include "base/result.h"

// Handles, UTF-16 and error numbers: what every call to Windows needs.
namespace rocmcheck {

// Empty where the call failed, which some say with null and others with INVALID_HANDLE_VALUE.
using Handle = std::shared_ptr<void>;
Handle owned(HANDLE handle);

std::wstring wide(std::string_view utf8);
std::string narrow(std::wstring_view utf16);

// Absolute, with backslashes, and with the prefix that lifts the limit of 259 characters.
std::wstring long_path(const std::string& path);
// The reverse: as rocmcheck spells paths.
std::string plain_path(std::wstring_view path);
std::wstring full_path(const std::string& path);

// Its message is in the user's language, so it also has the number, which is what people search for.
tl::unexpected<Error> windows_failure(std::string_view subject, DWORD code);

// For the calls that fill a buffer and give its length. Empty if it fails.
template <class Call>
std::wstring text_from(Call call) {
  constexpr DWORD kLongest = 32768;
  std::array<wchar_t, kLongest> buffer;
  const DWORD length = call(buffer.data(), kLongest);
  return {buffer.data(), length < kLongest ? length : 0};
}

}  // namespace rocmcheck
