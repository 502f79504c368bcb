#include "os/windows/streams.h"

#include "os/clock.h"
#include "os/interrupts.h"

namespace rocmcheck {
namespace {

constexpr size_t kLargestTransfer = 1 << 24;

// Ctrl-C does not end a read from a pipe, so it starts only once there is something to read.
void await_input(HANDLE pipe) {
  DWORD waiting = 0;
  // A sleep lasts a tick of the clock, in which a busy writer would fill its small pipe many times over.
  constexpr Seconds kEager(0.002);
  const Stopwatch clock;
  while (PeekNamedPipe(pipe, nullptr, 0, nullptr, &waiting, nullptr) != 0 && waiting == 0) {
    if (was_interrupted()) reject("interrupted");
    Sleep(clock.elapsed() < kEager ? 0 : 1);
  }
}

}  // namespace

Result<Handle> open_file(const std::string& path, DWORD access, DWORD disposition, DWORD flags) {
  constexpr DWORD kShared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const std::wstring name = long_path(path);
  HANDLE file = CreateFileW(name.c_str(), access, kShared, nullptr, disposition, flags, nullptr);
  if (file == INVALID_HANDLE_VALUE) return windows_failure(path, GetLastError());
  return owned(file);
}

size_t read_some(HANDLE source, char* data, size_t size) {
  if (GetFileType(source) == FILE_TYPE_PIPE) await_input(source);
  DWORD got = 0;
  if (ReadFile(source, data, static_cast<DWORD>(std::min(size, kLargestTransfer)), &got, nullptr) != 0) return got;
  const DWORD code = GetLastError();
  if (code == ERROR_BROKEN_PIPE) return 0;
  reject("{}", windows_failure("cannot read", code).value().message);
}

std::string read_to_end(HANDLE source, size_t limit) {
  std::string content;
  std::array<char, 65536> buffer;
  while (const size_t size = read_some(source, buffer.data(), buffer.size())) {
    content.append(buffer.data(), size);
    if (content.size() > limit) reject("larger than {}", byte_size(limit));
  }
  return content;
}

InputStream stream_of(Handle source) {
  return [source = std::move(source)](char* data, size_t size) {
    const size_t got = read_some(source.get(), data, size);
    if (was_interrupted()) reject("interrupted");
    return got;
  };
}

bool write_all(HANDLE destination, std::string_view content) {
  while (!content.empty()) {
    DWORD written = 0;
    const auto size = static_cast<DWORD>(std::min(content.size(), kLargestTransfer));
    if (WriteFile(destination, std::to_address(content.begin()), size, &written, nullptr) == 0) return false;
    content.remove_prefix(written);
  }
  return true;
}

bool overwrite(HANDLE file, std::string_view content) {
  return SetFilePointerEx(file, {}, nullptr, FILE_BEGIN) != 0 && write_all(file, content) && SetEndOfFile(file) != 0 &&
         FlushFileBuffers(file) != 0;
}

}  // namespace rocmcheck
