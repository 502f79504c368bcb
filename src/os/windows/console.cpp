#include "os/console.h"

#include "os/interrupts.h"
#include "os/windows/streams.h"

namespace rocmcheck {
namespace {

bool is_console(HANDLE stream) {
  DWORD mode = 0;
  return GetConsoleMode(stream, &mode) != 0;
}

// A console takes UTF-16, whatever its code page. Files and pipes get UTF-8.
bool write_to(DWORD standard_stream, std::string_view content) {
  constexpr size_t kLargestWrite = 8192;
  HANDLE stream = GetStdHandle(standard_stream);
  if (!is_console(stream)) return write_all(stream, content);
  const std::wstring utf16 = wide(content);
  for (size_t done = 0; done < utf16.size();) {
    DWORD written = 0;
    const auto size = static_cast<DWORD>(std::min(utf16.size() - done, kLargestWrite));
    if (WriteConsoleW(stream, &utf16[done], size, &written, nullptr) == 0) return false;
    done += written;
  }
  return true;
}

}  // namespace

void guard_standard_streams() {
  // Children inherit this too, so that no dialog box holds one that crashes or lacks a DLL.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
}

std::optional<int> terminal_width(std::FILE* stream) {
  HANDLE console = GetStdHandle(stream == stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleMode(console, &mode) == 0 || GetConsoleScreenBufferInfo(console, &screen) == 0) return std::nullopt;
  // One that cannot read escape sequences is treated as a file.
  if (SetConsoleMode(console, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0)
    return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

bool is_input_redirected() {
  const DWORD type = GetFileType(GetStdHandle(STD_INPUT_HANDLE));
  return type == FILE_TYPE_PIPE || type == FILE_TYPE_DISK;
}

bool can_ask_on_terminal() {
  return is_console(GetStdHandle(STD_INPUT_HANDLE)) && is_console(GetStdHandle(STD_ERROR_HANDLE));
}

bool has_own_window() {
  DWORD process = 0;
  return can_ask_on_terminal() && GetConsoleProcessList(&process, 1) == 1;
}

std::optional<std::string> ask_on_terminal(std::string_view question) {
  if (!can_ask_on_terminal()) return std::nullopt;
  write_standard_error(question);
  std::array<wchar_t, 256> line;
  DWORD size = 0;
  // Ctrl-C ends the read with nothing, and may set its flag only later. No answer must not pass for the default one.
  if (ReadConsoleW(GetStdHandle(STD_INPUT_HANDLE), line.data(), line.size(), &size, nullptr) == 0 || size == 0) {
    Sleep(100);
    if (was_interrupted()) reject("interrupted");
  }
  return replace_all(narrow({line.data(), size}), "\r", "");
}

InputStream standard_input() {
  return stream_of(Handle(GetStdHandle(STD_INPUT_HANDLE), [](HANDLE) {}));
}

Result<std::string> read_standard_input(size_t limit) {
  return parsing("standard input", [&] { return read_to_end(GetStdHandle(STD_INPUT_HANDLE), limit); });
}

Result<void> write_standard_output(std::string_view content) {
  std::fflush(stdout);
  if (!write_to(STD_OUTPUT_HANDLE, content)) return windows_failure("standard output", GetLastError());
  return {};
}

void write_standard_error(std::string_view content) { write_to(STD_ERROR_HANDLE, content); }

}  // namespace rocmcheck
