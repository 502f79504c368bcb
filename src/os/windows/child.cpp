#include "os/child.h"

#include <atomic>

#include "os/clock.h"
#include "os/interrupts.h"
#include "os/windows/spawn.h"

namespace rocmcheck {
namespace {

constexpr size_t kKeptOutput = 16 << 10;
constexpr DWORD kTickMilliseconds = 20;
constexpr DWORD kPipeBytes = 1 << 20;

struct PipeEnds {
  Handle ours;
  Handle theirs;
};

// Only a named pipe goes both ways, and only its overlapped end can time out. Its one instance is taken at once.
Result<PipeEnds> duplex_pipe() {
  static std::atomic<int> count;
  const std::wstring name =
      wide(text(R"(\\.\pipe\rocmcheck-{}-{}-{})", GetCurrentProcessId(), GetTickCount64(), count++));
  PipeEnds ends;
  ends.ours =
      owned(CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                             PIPE_REJECT_REMOTE_CLIENTS, 1, kPipeBytes, kPipeBytes, 0, nullptr));
  if (ends.ours)
    ends.theirs = owned(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING, 0, nullptr));
  if (!ends.theirs) return windows_failure("cannot make a pipe", GetLastError());
  return ends;
}

// A venv's launcher can be gone while the interpreter behind it still holds the GPU.
bool has_processes(HANDLE job) {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
  QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, nullptr);
  return counts.ActiveProcesses > 0;
}

Handle new_event() { return owned(CreateEventW(nullptr, TRUE, FALSE, nullptr)); }

}  // namespace

class Child::Process {
 public:
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { stop(); }

  Result<void> start(const Command& command);
  bool send(std::string_view header, std::string_view payload, Seconds limit);
  std::optional<Frame> receive(Seconds limit);
  Ending end(Seconds patience);

 private:
  // `begin` starts to move `count` bytes from `offset` on, as ReadFile and WriteFile do.
  using Begin = std::function<BOOL(size_t offset, DWORD count, OVERLAPPED* pending)>;
  bool transfer(size_t size, const Begin& begin, const Stopwatch& clock, Seconds limit);
  bool wait_for_transfer(const Stopwatch& clock, Seconds limit);
  void drain_output();
  void stop();

  Spawned spawned_;
  Handle channel_;
  Handle output_;
  Handle transferred_ = new_event();
  Handle drained_ = new_event();
  std::stop_token stop_;
  Ending ending_;
};

Result<void> Child::Process::start(const Command& command) {
  stop_ = command.stop;
  const auto input = duplex_pipe();
  const auto output = duplex_pipe();
  if (!input || !output) return failure(input ? output.error() : input.error());
  HANDLE printed = output->theirs.get();
  const auto spawned =
      spawn(command, {.input = input->theirs.get(), .output = printed, .errors = printed, .is_isolated = true});
  if (!spawned) return failure(spawned.error());
  spawned_ = *spawned;
  channel_ = input->ours;
  output_ = output->ours;
  return {};
}

bool Child::Process::send(std::string_view header, std::string_view payload, Seconds limit) {
  const Stopwatch clock;
  const auto write_bytes = [&](std::string_view bytes) {
    const auto begin = [&](size_t offset, DWORD count, OVERLAPPED* pending) {
      return WriteFile(channel_.get(), &bytes[offset], count, nullptr, pending);
    };
    return transfer(bytes.size(), begin, clock, limit);
  };
  return write_frame(write_bytes, header, payload);
}

std::optional<Frame> Child::Process::receive(Seconds limit) {
  const Stopwatch clock;
  return read_frame([&](char* data, size_t size) {
    const auto begin = [&](size_t offset, DWORD count, OVERLAPPED* pending) {
      return ReadFile(channel_.get(), data + offset, count, nullptr, pending);
    };
    return transfer(size, begin, clock, limit);
  });
}

bool Child::Process::transfer(size_t size, const Begin& begin, const Stopwatch& clock, Seconds limit) {
  for (size_t done = 0; done < size;) {
    OVERLAPPED pending{.hEvent = transferred_.get()};
    const bool is_done = begin(done, static_cast<DWORD>(std::min<size_t>(size - done, kPipeBytes)), &pending) != 0;
    if (!is_done && GetLastError() != ERROR_IO_PENDING) return false;
    if (!is_done && !wait_for_transfer(clock, limit)) CancelIoEx(channel_.get(), &pending);
    // Even one that was cancelled uses the buffer until this returns.
    DWORD moved = 0;
    if (GetOverlappedResult(channel_.get(), &pending, &moved, TRUE) == 0) return false;
    done += moved;
  }
  return true;
}

// Notes the reason if it is a time-out or an interrupt.
bool Child::Process::wait_for_transfer(const Stopwatch& clock, Seconds limit) {
  // A grandchild can hold the channel open after the child has died.
  const std::array<HANDLE, 2> watched = {transferred_.get(), spawned_.process.get()};
  const auto is_called_off = [&] { return was_interrupted() || stop_.stop_requested(); };
  while (!is_called_off() && clock.elapsed() < limit) {
    const DWORD woken = WaitForMultipleObjects(watched.size(), watched.data(), FALSE, kTickMilliseconds);
    if (woken != WAIT_TIMEOUT) return woken == WAIT_OBJECT_0;
    drain_output();
  }
  ending_.kind = is_called_off() ? EndingKind::interrupted : EndingKind::timed_out;
  return false;
}

void Child::Process::drain_output() {
  DWORD size = 0;
  if (PeekNamedPipe(output_.get(), nullptr, 0, nullptr, &size, nullptr) == 0 || size == 0) return;
  std::string printed(size, '\0');
  OVERLAPPED pending{.hEvent = drained_.get()};
  if (ReadFile(output_.get(), printed.data(), size, nullptr, &pending) == 0 && GetLastError() != ERROR_IO_PENDING)
    return;
  if (GetOverlappedResult(output_.get(), &pending, &size, TRUE) == 0) return;
  printed.resize(size);
  std::erase(printed, '\r');
  std::string& output = ending_.output;
  output += printed;
  if (output.size() > kKeptOutput) output.erase(0, output.size() - kKeptOutput);
}

Ending Child::Process::end(Seconds patience) {
  if (spawned_.process && ending_.kind == EndingKind::exited) {
    const Stopwatch clock;
    while (!spawned_.has_exited(kTickMilliseconds) && clock.elapsed() < patience) drain_output();
    if (spawned_.has_exited(0)) {
      ending_.code = spawned_.exit_code();
    } else {
      ending_.kind = EndingKind::timed_out;
    }
  }
  stop();
  // Ctrl-Break, and closing the window, reach every process of the console.
  if (ending_.code != 0 && was_interrupted()) ending_.kind = EndingKind::interrupted;
  return ending_;
}

void Child::Process::stop() {
  constexpr Seconds kPatience(2);
  if (!spawned_.process) return;
  TerminateJobObject(spawned_.job.get(), 1);
  // A process that is stuck inside the driver does not end; it must not take this one with it.
  const Stopwatch clock;
  while (has_processes(spawned_.job.get()) && clock.elapsed() < kPatience) Sleep(1);
  drain_output();
  spawned_ = {};
}

}  // namespace rocmcheck

#include "os/child_methods.h"
