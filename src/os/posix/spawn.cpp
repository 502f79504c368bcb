#include "os/posix/spawn.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/paths.h"
#include "os/posix/c_strings.h"

namespace rocmcheck {
namespace {

// So that setting up a child's standard streams overwrites nothing.
Descriptor moved_up(int number) {
  const Descriptor original(number);
  return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

Ends moved_up(const std::array<int, 2>& numbers) {
  Ends ends{moved_up(numbers[0]), moved_up(numbers[1])};
  if (!ends.ours.is_open() || !ends.theirs.is_open()) return {};
  return ends;
}

// From here to spawn(), everything runs between fork and exec: async-signal-safe calls only.

// Whichever end of a pipe closes first, the kernel signals the owner of the other: here the whole group, grandchildren
// included. As rocmcheck holds both ends, a wrapper that closes its descriptors cannot cut the line.
void isolate(const Ends& lifeline) {
  setpgid(0, 0);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int end : {lifeline.ours.get(), lifeline.theirs.get()}) {
    fcntl(end, F_SETOWN, -getpid());
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
}

bool redirect(const Descriptor* source, int stream) { return source == nullptr || dup2(source->get(), stream) >= 0; }

// Root may be only the saved id at first.
bool switch_to(const Credentials& user) {
  return seteuid(0) == 0 && setgroups(user.groups.size(), user.groups.data()) == 0 && setgid(user.gid) == 0 &&
         setuid(user.uid) == 0;
}

bool prepare(const Wiring& wiring, const std::optional<Credentials>& user) {
  if (wiring.lifeline != nullptr) isolate(*wiring.lifeline);
  return redirect(wiring.input, STDIN_FILENO) && redirect(wiring.output, STDOUT_FILENO) &&
         redirect(wiring.errors, STDERR_FILENO) && (!user || switch_to(*user));
}

[[noreturn]] void report_errno_and_exit(const Descriptor& pipe) {
  const int code = errno;
  [[maybe_unused]] const ssize_t written = write(pipe.get(), &code, sizeof code);
  _exit(127);
}

}  // namespace

Result<int> spawn(const Command& command, const Wiring& wiring) {
  Strings words = command.arguments;
  Strings assignments = as_assignments(command.environment);
  const auto arguments = c_strings(words);
  const auto environment = c_strings(assignments);
  // A successful exec closes this pipe, and a failure sends its errno.
  Ends outcome = pipe_ends();
  const int pid = outcome.ours.is_open() ? fork() : -1;
  if (pid < 0) return system_failure("cannot start " + words.front(), errno);
  if (pid == 0) {
    if (prepare(wiring, command.user)) execve(arguments[0], arguments.data(), environment.data());
    report_errno_and_exit(outcome.theirs);
  }
  outcome.theirs = Descriptor();
  int code = 0;
  if (read(outcome.ours.get(), &code, sizeof code) <= 0) return pid;
  waitpid(pid, nullptr, 0);
  return system_failure("cannot run " + words.front(), code);
}

Ends pipe_ends() {
  std::array<int, 2> numbers{};
  if (pipe2(numbers.data(), O_CLOEXEC) != 0) return {};
  return moved_up(numbers);
}

Ends socket_ends(int type) {
  std::array<int, 2> numbers{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, numbers.data()) != 0) return {};
  return moved_up(numbers);
}

std::optional<std::string> find_program(const std::string& name, const Environment& environment) {
  if (has_text(name, "/")) return name;
  for (const auto& folder : tokens(value_of(environment, "PATH").value_or("/bin:/usr/bin"), ":")) {
    if (access(path_in(folder, name).c_str(), X_OK) == 0) return path_in(folder, name);
  }
  return std::nullopt;
}

Result<int> spawn_from_path(Command command, const Wiring& wiring) {
  std::string& name = command.arguments.front();
  const auto program = find_program(name, command.environment);
  if (!program) return system_failure("cannot run " + name, ENOENT);
  name = *program;
  return spawn(command, wiring);
}

}  // namespace rocmcheck
