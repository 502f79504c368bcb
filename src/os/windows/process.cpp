#include "os/process.h"

#include "base/paths.h"
#include "model/gpu_variables.h"
#include "os/foreground.h"
#include "os/windows/win32.h"
// They need windows.h first.
#include <shellapi.h>
#include <tlhelp32.h>

namespace rocmcheck {

// Those that main() gets have passed through a code page.
Strings program_arguments(std::span<char* const> /*of_main*/) {
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  Strings arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(narrow(words[i]));
  LocalFree(static_cast<void*>(words));
  // PowerShell 5 passes 'C:\a b\' so that its last backslash escapes the closing quote. No path has one.
  if (!arguments.empty() && matches_any({"?:\\* *\"", ".\\* *\""}, arguments.back())) arguments.back().pop_back();
  return arguments;
}

Environment current_environment() {
  Environment environment;
  wchar_t* const block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; entry != nullptr && *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const std::string assignment = narrow(entry);
    // cmd's own names, such as "=C:", start with the sign.
    const size_t sign = assignment.find('=', 1);
    if (sign == std::string::npos) continue;
    // Windows ignores the case of a name, and so PATH is often Path. HIP does not.
    const std::string name = assignment.substr(0, sign);
    environment.emplace(picks_gpus(upper(name)) ? name : upper(name), assignment.substr(sign + 1));
  }
  FreeEnvironmentStringsW(block);
  return environment;
}

uint32_t own_uid() { return kNoUid; }

std::string login_identity() {
  HANDLE token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0) return {};
  const Handle held = owned(token);
  TOKEN_STATISTICS statistics{};  // NOLINT(bugprone-invalid-enum-default-initialization): Windows fills it.
  DWORD size = 0;
  GetTokenInformation(token, TokenStatistics, &statistics, sizeof statistics, &size);
  return text("{:x}-{:x}", statistics.AuthenticationId.HighPart, statistics.AuthenticationId.LowPart);
}

std::string own_executable() {
  return plain_path(text_from([](wchar_t* out, DWORD size) { return GetModuleFileNameW(nullptr, out, size); }));
}

// Windows lets nobody replace or delete a program that runs.
std::string relaunch_path() { return own_executable(); }

std::string parent_program() {
  const Handle snapshot = owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  const auto process_numbered = [&](DWORD number) -> PROCESSENTRY32W {
    PROCESSENTRY32W entry{.dwSize = sizeof entry};
    for (BOOL more = Process32FirstW(snapshot.get(), &entry); more != 0;
         more = Process32NextW(snapshot.get(), &entry)) {
      if (entry.th32ProcessID == number) return entry;
    }
    return {};
  };
  const DWORD parent = process_numbered(GetCurrentProcessId()).th32ParentProcessID;
  return parent == 0 ? "" : lower(narrow(process_numbered(parent).szExeFile));
}

Strings parent_command_line() { return {parent_program()}; }

std::string working_directory() {
  return plain_path(text_from([](wchar_t* out, DWORD size) { return GetCurrentDirectoryW(size, out); }));
}

std::string typed_path(std::string_view typed) { return with_forward_slashes(typed); }

// No process can take another's place here. This one waits, leaves Ctrl-C to the program, and ends as that did.
Error replace_process(const Strings& arguments, const Environment& environment) {
  const auto ending = run_in_foreground({arguments, environment}, [] {});
  if (!ending) return ending.error();
  ExitProcess(static_cast<UINT>(ending->code));
}

}  // namespace rocmcheck
