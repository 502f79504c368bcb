#include "os/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

#include "os/interrupts.h"
#include "os/posix/spawn.h"

namespace rocmcheck {
namespace {

constexpr size_t kKeptOutput = 16 << 10;
constexpr int kTickMilliseconds = 50;

}  // namespace

class Child::Process {
 public:
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { stop(); }

  // `input.theirs` becomes its standard input. `input.ours` is the channel, if there is one.
  Result<void> start(const Command& command);
  bool send(std::string_view header, std::string_view payload, Seconds limit);
  std::optional<Frame> receive(Seconds limit);
  Ending end(Seconds patience);

 private:
  bool may_go_on(const Stopwatch& clock, Seconds limit);
  bool wait_for_channel(short events, const Stopwatch& clock, Seconds limit);
  void drain_output();
  bool has_exited(Seconds patience);
  void stop();

  int pid_ = 0;
  Descriptor channel_;
  Descriptor output_;
  Ends lifeline_;
  std::stop_token stop_;
  Ending ending_;
};

Result<void> Child::Process::start(const Command& command) {
  stop_ = command.stop;
  Ends input = socket_ends(SOCK_STREAM);
  Ends output = pipe_ends();
  lifeline_ = pipe_ends();
  if (!input.theirs.is_open() || !output.ours.is_open() || !lifeline_.ours.is_open())
    return system_failure("cannot start " + command.arguments.front(), errno);
  const auto pid = spawn(
      command, {.input = &input.theirs, .output = &output.theirs, .errors = &output.theirs, .lifeline = &lifeline_});
  if (!pid) return failure(pid.error());
  pid_ = *pid;
  channel_ = std::move(input.ours);
  output_ = std::move(output.ours);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  return {};
}

bool Child::Process::send(std::string_view header, std::string_view payload, Seconds limit) {
  const Stopwatch clock;
  const auto write_bytes = [&](std::string_view bytes) {
    while (!bytes.empty()) {
      if (!wait_for_channel(POLLOUT, clock, limit)) return false;
      const ssize_t sent = ::send(channel_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent < 0 && errno != EAGAIN) return false;
      if (sent > 0) bytes.remove_prefix(static_cast<size_t>(sent));
    }
    return true;
  };
  return write_frame(write_bytes, header, payload);
}

std::optional<Frame> Child::Process::receive(Seconds limit) {
  const Stopwatch clock;
  return read_frame([&](char* data, size_t size) {
    while (size > 0) {
      const ssize_t received = recv(channel_.get(), data, size, MSG_DONTWAIT);
      if (received > 0) {
        data += received;
        size -= static_cast<size_t>(received);
      } else if (received == 0 || errno != EAGAIN || !wait_for_channel(POLLIN, clock, limit)) {
        return false;
      }
    }
    return true;
  });
}

// Notes the reason if not.
bool Child::Process::may_go_on(const Stopwatch& clock, Seconds limit) {
  const bool is_called_off = was_interrupted() || stop_.stop_requested();
  if (!is_called_off && clock.elapsed() < limit) return true;
  ending_.kind = is_called_off ? EndingKind::interrupted : EndingKind::timed_out;
  return false;
}

bool Child::Process::wait_for_channel(short events, const Stopwatch& clock, Seconds limit) {
  while (may_go_on(clock, limit)) {
    std::array<pollfd, 2> watched{{{channel_.get(), events, 0}, {output_.get(), POLLIN, 0}}};
    const int ready = poll(watched.data(), watched.size(), kTickMilliseconds);
    if (watched[1].revents != 0) drain_output();
    if (watched[0].revents != 0) return true;
    // A grandchild can hold the channel open after the child has died.
    if (ready == 0 && has_exited(Seconds(0))) return false;
  }
  return false;
}

void Child::Process::drain_output() {
  std::array<char, 65536> buffer;
  const ssize_t size = read(output_.get(), buffer.data(), buffer.size());
  if (size == 0) output_ = Descriptor();
  if (size <= 0) return;
  std::string& output = ending_.output;
  output.append(buffer.data(), static_cast<size_t>(size));
  if (output.size() > kKeptOutput) output.erase(0, output.size() - kKeptOutput);
}

// Leaves the child unreaped, so that its number cannot be reused before the group is killed.
bool Child::Process::has_exited(Seconds patience) {
  const Stopwatch clock;
  while (true) {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) return true;
    drain_output();
    if (info.si_pid != 0) {
      if (ending_.kind == EndingKind::exited) ending_.code = info.si_status;
      if (ending_.kind == EndingKind::exited && info.si_code != CLD_EXITED) ending_.kind = EndingKind::signalled;
      return true;
    }
    if (clock.elapsed() >= patience) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Ending Child::Process::end(Seconds patience) {
  if (pid_ != 0 && ending_.kind == EndingKind::exited && !has_exited(patience)) ending_.kind = EndingKind::timed_out;
  stop();
  // A scheduler that ends a job signals every process of it.
  if (ending_.kind == EndingKind::signalled && was_interrupted()) ending_.kind = EndingKind::interrupted;
  return ending_;
}

void Child::Process::stop() {
  if (pid_ == 0) return;
  kill(-pid_, SIGKILL);
  // A process stuck inside the driver survives SIGKILL; it must not take this one with it.
  if (has_exited(Seconds(2))) waitpid(pid_, nullptr, 0);
  pid_ = 0;
}

}  // namespace rocmcheck

#include "os/child_methods.h"
