#include "os/console.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "os/posix/descriptor.h"

namespace rocmcheck {

void guard_standard_streams() {
  // Opened the wrong way round, so that using one still fails as it did.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
  // Unlike SIG_IGN, a handler is not passed on to other programs.
  if (std::signal(SIGPIPE, [](int) {}) == SIG_IGN) std::signal(SIGPIPE, SIG_IGN);
}

std::optional<int> terminal_width(std::FILE* stream) {
  if (isatty(fileno(stream)) == 0) return std::nullopt;
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool is_input_redirected() {
  struct stat info{};
  return fstat(STDIN_FILENO, &info) == 0 && (S_ISFIFO(info.st_mode) || S_ISREG(info.st_mode));
}

// A job in the background would be stopped for reading.
bool can_ask_on_terminal() { return isatty(STDERR_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) == getpgrp(); }

std::optional<std::string> ask_on_terminal(std::string_view question) {
  if (!can_ask_on_terminal()) return std::nullopt;
  std::fwrite(question.data(), 1, question.size(), stderr);
  std::array<char, 256> line;
  return std::string(line.data(), standard_input()(line.data(), line.size()));
}

InputStream standard_input() {
  return [](char* data, size_t size) { return read_some(STDIN_FILENO, data, size); };
}

Result<std::string> read_standard_input(size_t limit) {
  return parsing("standard input", [&] {
    std::string content;
    std::array<char, 65536> buffer;
    while (const size_t size = read_some(STDIN_FILENO, buffer.data(), buffer.size())) {
      content.append(buffer.data(), size);
      if (content.size() > limit) reject("larger than {}", byte_size(limit));
    }
    return content;
  });
}

Result<void> write_standard_output(std::string_view content) {
  if (std::fflush(stdout) != 0 || !write_all(STDOUT_FILENO, content)) return system_failure("standard output", errno);
  return {};
}

void write_standard_error(std::string_view content) { write_all(STDERR_FILENO, content); }

bool has_own_window() { return false; }

}  // namespace rocmcheck
