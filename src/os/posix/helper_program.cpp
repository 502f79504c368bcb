#include "os/helper_program.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/lists.h"
#include "base/paths.h"
#include "os/interrupts.h"
#include "os/posix/errand.h"
#include "os/posix/spawn.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

// Lets it clean up and go. SIGKILL is for one that is stuck in the network.
void see_off(int pid) {
  constexpr Seconds kPatience(2);
  if (was_interrupted()) kill(pid, SIGTERM);
  const Stopwatch clock;
  while (clock.elapsed() < kPatience) {
    if (waitpid(pid, nullptr, WNOHANG) != 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
}

int status_in(int ending) { return WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending); }

// For a short job that may be cleaning up after an interrupt.
Result<int> sit_out(int pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status_in(status);
}

Result<int> await_exit(int pid) {
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    if (was_interrupted()) {
      see_off(pid);
      return failure("interrupted");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return status_in(status);
}

}  // namespace

struct HelperProgram::Process {
  int pid = 0;
  Descriptor link;
};

HelperProgram::HelperProgram(const Strings& arguments, Link link) : name_(arguments.front()) {
  Ends ends;
  Wiring wiring;
  if (link == Link::output_pipe) {
    ends = pipe_ends();
    wiring.output = &ends.theirs;
  } else {
    ends = socket_ends(SOCK_SEQPACKET);
    wiring.input = &ends.theirs;
  }
  if (!ends.ours.is_open()) reject("cannot run {}: {}", name_, system_message(errno));
  const int pid = or_reject(spawn_from_path({arguments, current_environment()}, wiring));
  process_ = std::make_unique<Process>(Process{pid, std::move(ends.ours)});
}

HelperProgram::~HelperProgram() {
  process_->link = Descriptor();  // Its cue to go.
  see_off(process_->pid);
}

bool HelperProgram::is_installed(const std::string& name) {
  return find_program(name, current_environment()).has_value();
}

InputStream HelperProgram::output() const {
  return [link = process_->link.get()](char* data, size_t size) { return read_some(link, data, size); };
}

// A program that has ended shows when its answer is awaited.
void HelperProgram::send(std::string_view message) const {
  ::send(process_->link.get(), std::to_address(message.begin()), message.size(), MSG_NOSIGNAL);
}

std::pair<std::string, InputStream> HelperProgram::receive(Seconds idle_limit) const {
  const int link = process_->link.get();
  std::string reply(1 << 16, '\0');
  iovec buffer{reply.data(), reply.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &buffer, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  await_input(link, idle_limit);
  const ssize_t size = recvmsg(link, &header, MSG_CMSG_CLOEXEC);
  if (size <= 0) reject("{} ended without an answer", name_);
  reply.resize(static_cast<size_t>(size));
  const cmsghdr* attached = CMSG_FIRSTHDR(&header);
  int passed = -1;
  if (attached != nullptr) std::memcpy(&passed, CMSG_DATA(attached), sizeof passed);
  if (passed < 0) return {reply, [](char*, size_t) { return size_t{0}; }};
  return {reply, stream_of(Descriptor(passed), idle_limit)};
}

Result<int> run_attached(const Strings& arguments) {
  return spawn_from_path({arguments, current_environment()}, {}).and_then(await_exit);
}

Result<void> run_errand(Command command, std::string_view input, Output output) {
  const std::string name = join(mapped(command.arguments, shell_quote), " ");
  // Unlike a pipe, a file in memory never fills up.
  const Descriptor given(memfd_create("input", MFD_CLOEXEC));
  const Descriptor said(output == Output::shown ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                                                : memfd_create("output", MFD_CLOEXEC));
  if (!said.is_open() || !write_all(given.get(), input) || lseek(given.get(), 0, SEEK_SET) != 0)
    return system_failure("cannot run " + name, errno);
  const auto status = spawn_from_path(std::move(command), {&given, &said, &said})
                          .and_then(output == Output::shown ? await_exit : sit_out);
  if (!status) return failure(status.error());
  if (*status == 0) return {};
  if (output == Output::shown) return failure("{} exited with status {}", name, *status);
  std::string words(1000, '\0');
  words.resize(static_cast<size_t>(std::max<ssize_t>(pread(said.get(), words.data(), words.size(), 0), 0)));
  return failure("{} exited with status {}: {}", name, *status, join(lines(trim(words)), " "));
}

Result<void> run_to_success(const Strings& arguments, Output output) {
  return run_errand({arguments, current_environment()}, {}, output);
}

}  // namespace rocmcheck
