#include "os/helper_program.h"

#include "base/lists.h"
#include "base/paths.h"
#include "os/file_system.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/process.h"
#include "os/windows/spawn.h"
#include "os/windows/streams.h"

namespace rocmcheck {
namespace {

// It shares the console, so Ctrl-C has reached it too. It gets that long to clean up before its job is closed.
constexpr DWORD kPatienceMilliseconds = 2000;

Result<int> await_exit(const Spawned& program) {
  constexpr DWORD kTickMilliseconds = 50;
  while (!program.has_exited(kTickMilliseconds) && !was_interrupted()) {
  }
  if (!was_interrupted()) return program.exit_code();
  program.has_exited(kPatienceMilliseconds);
  return failure("interrupted");
}

}  // namespace

struct HelperProgram::Process {
  Spawned spawned;
  Handle output;
};

HelperProgram::HelperProgram(const Strings& arguments, Link link) : name_(arguments.front()) {
  if (link == Link::message_socket)
    reject("{} cannot serve rocmcheck on Windows. Pull the image with Docker, and name it as docker-daemon:NAME.",
           name_);
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (CreatePipe(&reading, &writing, nullptr, 1 << 20) == 0)
    reject("{}", windows_failure("cannot make a pipe", GetLastError()).value().message);
  const Handle ours = owned(reading);
  const Handle theirs = owned(writing);
  process_ = std::make_unique<Process>(
      Process{or_reject(spawn_from_path({arguments, current_environment()}, {.output = writing})), ours});
}

HelperProgram::~HelperProgram() {
  process_->output.reset();  // Its cue to go.
  process_->spawned.has_exited(kPatienceMilliseconds);
}

bool HelperProgram::is_installed(const std::string& name) {
  return find_program(name, current_environment()).has_value();
}

InputStream HelperProgram::output() const {
  return stream_of(Handle(process_->output.get(), [](HANDLE) {}));
}

void HelperProgram::send(std::string_view /*message*/) const { reject("{} takes no messages on Windows", name_); }

std::pair<std::string, InputStream> HelperProgram::receive(Seconds /*idle_limit*/) const {
  reject("{} takes no messages on Windows", name_);
}

Result<int> run_attached(const Strings& arguments) {
  return spawn_from_path({arguments, current_environment()}, {}).and_then(await_exit);
}

Result<void> run_to_success(const Strings& arguments, Output output) {
  const std::string name = join(arguments, " ");
  // Unlike a pipe, a file never fills up.
  const TemporaryFolder folder;
  const std::string log = path_in(folder.path(), "output");
  const bool is_kept = output == Output::kept_for_errors && !folder.path().empty();
  const Handle kept = is_kept ? open_file(log, GENERIC_WRITE, CREATE_NEW).value_or(nullptr) : nullptr;
  const Handle nothing = open_file("NUL", GENERIC_READ).value_or(nullptr);
  HANDLE said = kept ? kept.get() : GetStdHandle(STD_ERROR_HANDLE);
  const auto status =
      spawn_from_path({arguments, current_environment()}, {nothing.get(), said, said}).and_then(await_exit);
  if (!status) return failure(status.error());
  if (*status == 0) return {};
  if (!kept) return failure("{} exited with status {}", name, *status);
  return failure("{} exited with status {}: {}", name, *status,
                 shortened(join(tokens(read_small_file(log).value_or("")), " "), 1000));
}

}  // namespace rocmcheck
