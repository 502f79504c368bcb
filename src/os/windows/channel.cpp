#include "os/channel.h"

#include <fcntl.h>
#include <io.h>

#include "os/windows/streams.h"

namespace rocmcheck {
namespace {

HANDLE take_standard_input() {
  HANDLE self = GetCurrentProcess();
  HANDLE moved = nullptr;
  DuplicateHandle(self, GetStdHandle(STD_INPUT_HANDLE), self, &moved, 0, FALSE, DUPLICATE_SAME_ACCESS);
  // In a console program this changes the standard handle too.
  const int empty = _open("NUL", _O_RDONLY);
  _dup2(empty, 0);
  _close(empty);
  return moved;
}

HANDLE channel() {
  static HANDLE handle = take_standard_input();
  return handle;
}

}  // namespace

std::optional<Frame> receive_from_parent() {
  return read_frame([](char* data, size_t size) {
    for (size_t done = 0; done < size;) {
      DWORD got = 0;
      if (ReadFile(channel(), data + done, static_cast<DWORD>(size - done), &got, nullptr) == 0 || got == 0)
        return false;
      done += got;
    }
    return true;
  });
}

bool send_to_parent(std::string_view header, std::string_view payload) {
  return write_frame([](std::string_view bytes) { return write_all(channel(), bytes); }, header, payload);
}

}  // namespace rocmcheck
