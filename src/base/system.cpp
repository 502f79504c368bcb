#include "base/system.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <filesystem>

#include "base/lists.h"

namespace rocmcheck {
namespace {

std::atomic<bool> interrupted = false;
constexpr std::array kInterrupts = {SIGINT, SIGTERM};
std::array<struct sigaction, kInterrupts.size()> earlier_actions;

}  // namespace

void guard_standard_streams() {
  // Opened the wrong way round, so that using one still fails as it did.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
  // Unlike SIG_IGN, a handler is not passed on to other programs.
  if (std::signal(SIGPIPE, [](int) {}) == SIG_IGN) std::signal(SIGPIPE, SIG_IGN);
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kInterrupts.size(); ++i) sigaction(kInterrupts[i], &action, &earlier_actions[i]);
}

void release_interrupts() {
  for (size_t i = 0; i < kInterrupts.size(); ++i) sigaction(kInterrupts[i], &earlier_actions[i], nullptr);
}

bool was_interrupted() { return interrupted; }

uint32_t own_uid() { return geteuid(); }

std::string own_executable() {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/self/exe", error);
}

std::string working_directory() {
  std::error_code error;
  return std::filesystem::current_path(error);
}

std::string utc_timestamp() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> stamp{};
  return {stamp.data(), std::strftime(stamp.data(), stamp.size(), "%FT%TZ", gmtime_r(&now, &parts))};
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

Result<std::string> read_standard_input(size_t limit) {
  std::string content;
  std::array<char, 65536> buffer;
  while (std::feof(stdin) == 0 && std::ferror(stdin) == 0) {
    content.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stdin));
    if (content.size() > limit) return failure("standard input: larger than {}", byte_size(limit));
  }
  if (std::ferror(stdin) != 0) return system_failure("standard input", errno);
  return content;
}

Result<void> write_standard_output(std::string_view content) {
  if (std::fwrite(content.data(), 1, content.size(), stdout) != content.size() || std::fflush(stdout) != 0) {
    return system_failure("standard output", errno);
  }
  return {};
}

Result<int> run_attached(const Strings& arguments) {
  Strings words = arguments;
  pid_t pid = 0;
  if (const int code = posix_spawnp(&pid, words.front().c_str(), nullptr, nullptr, c_strings(words).data(), environ);
      code != 0) {
    return system_failure("cannot run " + words.front(), code);
  }
  int status = 0;
  waitpid(pid, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Error replace_process(const Strings& arguments, const Environment& environment) {
  Strings words = arguments;
  Strings assignments = as_assignments(environment);
  execvpe(words.front().c_str(), c_strings(words).data(), c_strings(assignments).data());
  return system_failure(arguments.front(), errno).value();
}

std::vector<char*> c_strings(Strings& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace rocmcheck
