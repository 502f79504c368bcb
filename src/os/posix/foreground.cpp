#include "os/foreground.h"

#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "os/clock.h"
#include "os/interrupts.h"
#include "os/posix/spawn.h"

namespace rocmcheck {
namespace {

constexpr std::array kPassedOn = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
std::atomic<int> foreground_pid = 0;

// The terminal's own signals have reached the program already.
void pass_on(int signal, siginfo_t* info, void* /*context*/) {
  if (const int pid = foreground_pid; pid != 0 && info->si_code != SI_KERNEL) kill(pid, signal);
}

class SignalRelay {
 public:
  SignalRelay() {
    struct sigaction action{};
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (size_t i = 0; i < kPassedOn.size(); ++i) {
      sigaction(kPassedOn[i], nullptr, &earlier_[i]);
      // The program inherits that, as under nohup.
      if (earlier_[i].sa_handler != SIG_IGN) sigaction(kPassedOn[i], &action, nullptr);
    }
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() {
    foreground_pid = 0;
    for (size_t i = 0; i < kPassedOn.size(); ++i) sigaction(kPassedOn[i], &earlier_[i], nullptr);
  }

 private:
  std::array<struct sigaction, kPassedOn.size()> earlier_{};
};

}  // namespace

Result<Ending> run_in_foreground(const Command& command, const std::function<void()>& tick) {
  constexpr Seconds kTick(0.25);
  release_interrupts();
  const SignalRelay relay;
  const auto pid = spawn_from_path(command, {});
  if (!pid) return failure(pid.error());
  foreground_pid = *pid;
  int status = 0;
  for (Stopwatch clock; waitpid(*pid, &status, WNOHANG) == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (clock.elapsed() < kTick) continue;
    clock = Stopwatch();
    tick();
  }
  if (WIFSIGNALED(status)) return Ending{EndingKind::signalled, WTERMSIG(status)};
  return Ending{EndingKind::exited, WEXITSTATUS(status)};
}

}  // namespace rocmcheck
