#include "os/windows/spawn.h"

#include <map>

#include "base/lists.h"
#include "base/paths.h"
#include "os/file_system.h"
#include "os/windows_system.h"

namespace rocmcheck {
namespace {

// The C runtime's rule: backslashes double only before a quote.
std::string quoted_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string spelled = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') spelled.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    spelled += letter;
  }
  return spelled.append(backslashes, '\\') + '"';
}

struct CommandLine {
  std::string program;
  std::string words;
};

// cmd reads the words by rules of its own, under which these cannot be quoted.
Result<CommandLine> through_cmd(const Strings& words) {
  for (const auto& word : words) {
    if (word.find_first_of("\"%\r\n") != std::string::npos)
      return failure("cannot run {}: a batch file cannot be given a quote, a percent sign or a line break", words[0]);
  }
  const auto in_quotes = [](const std::string& word) {
    return word.empty() || word.find_first_of(" \t&|<>^(),;=") != std::string::npos ? '"' + word + '"' : word;
  };
  return CommandLine{path_in(this_windows()->windows_folder(), "System32/cmd.exe"),
                     text("cmd.exe /d /v:off /s /c \"{}\"", join(mapped(words, in_quotes), " "))};
}

Result<CommandLine> command_line_for(Strings words) {
  words.front() = narrow(full_path(words.front()));
  if (matches_any({"*.bat", "*.cmd"}, lower(words.front()))) return through_cmd(words);
  return CommandLine{words.front(), join(mapped(words, quoted_argument), " ")};
}

// Windows wants the names sorted, and each only once, whatever their case.
std::wstring environment_block(const Environment& environment) {
  std::map<std::string, std::string> assignments;
  for (const auto& [name, value] : environment) assignments.try_emplace(upper(name), name + "=" + value);
  std::wstring block;
  for (const auto& [name, assignment] : assignments) block += wide(assignment) + L'\0';
  return block + L'\0';
}

// Null where there is no such stream.
Handle inheritable(HANDLE given, DWORD standard_stream) {
  HANDLE self = GetCurrentProcess();
  HANDLE source = given != nullptr ? given : GetStdHandle(standard_stream);
  HANDLE copy = nullptr;
  if (source != INVALID_HANDLE_VALUE) DuplicateHandle(self, source, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  return owned(copy);
}

bool set_limits(HANDLE job, DWORD flags) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{.BasicLimitInformation = {.LimitFlags = flags}};
  return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) != 0;
}

// Gives the child these streams and no other handle, since other threads make pipes at the same time.
class Startup {
 public:
  explicit Startup(const Wiring& wiring)
      : streams_{inheritable(wiring.input, STD_INPUT_HANDLE), inheritable(wiring.output, STD_OUTPUT_HANDLE),
                 inheritable(wiring.errors, STD_ERROR_HANDLE)} {
    info_.StartupInfo = {.cb = sizeof info_,
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdInput = streams_[0].get(),
                         .hStdOutput = streams_[1].get(),
                         .hStdError = streams_[2].get()};
    for (const Handle& stream : streams_) {
      if (stream) inherited_.push_back(stream.get());
    }
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    storage_.resize(size);
    info_.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data());
    InitializeProcThreadAttributeList(info_.lpAttributeList, 1, 0, &size);
    if (!inherits()) return;
    UpdateProcThreadAttribute(info_.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              static_cast<void*>(inherited_.data()), inherited_.size() * sizeof(HANDLE), nullptr,
                              nullptr);
  }
  Startup(const Startup&) = delete;
  Startup& operator=(const Startup&) = delete;
  ~Startup() { DeleteProcThreadAttributeList(info_.lpAttributeList); }

  bool inherits() const { return !inherited_.empty(); }
  STARTUPINFOW* info() { return &info_.StartupInfo; }

 private:
  std::array<Handle, 3> streams_;
  std::vector<HANDLE> inherited_;
  std::vector<char> storage_;
  STARTUPINFOEXW info_{};
};

}  // namespace

int Spawned::exit_code() const {
  DWORD code = 0;
  GetExitCodeProcess(process.get(), &code);
  return static_cast<int>(code);
}

void Spawned::release() const { set_limits(job.get(), 0); }

Result<Spawned> spawn(const Command& command, const Wiring& wiring) {
  const std::string attempt = "cannot run " + command.arguments.front();
  const auto line = command_line_for(command.arguments);
  if (!line) return failure(line.error());

  Spawned spawned{.job = owned(CreateJobObjectW(nullptr, nullptr))};
  DWORD limits = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  // It must not start a process of its own before it is in the job.
  DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  if (wiring.is_isolated) {
    limits |= JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    flags |= CREATE_NEW_PROCESS_GROUP;
  } else {
    flags |= CREATE_DEFAULT_ERROR_MODE;
  }
  if (!spawned.job || !set_limits(spawned.job.get(), limits)) return windows_failure(attempt, GetLastError());

  Startup startup(wiring);
  const std::wstring program = full_path(line->program);
  std::wstring words = wide(line->words);
  std::wstring environment = environment_block(command.environment);
  PROCESS_INFORMATION started{};
  if (CreateProcessW(program.c_str(), words.data(), nullptr, nullptr, static_cast<BOOL>(startup.inherits()), flags,
                     environment.data(), nullptr, startup.info(), &started) == 0)
    return windows_failure(attempt, GetLastError());
  spawned.process = owned(started.hProcess);
  const Handle thread = owned(started.hThread);
  if (AssignProcessToJobObject(spawned.job.get(), started.hProcess) == 0) {
    const DWORD code = GetLastError();
    TerminateProcess(started.hProcess, 1);
    return windows_failure(attempt, code);
  }
  ResumeThread(thread.get());
  return spawned;
}

std::optional<std::string> find_program(const std::string& name, const Environment& environment) {
  const Strings extensions = {".com", ".exe", ".bat", ".cmd"};
  const bool has_extension =
      std::ranges::any_of(extensions, [&](const auto& one) { return lower(name).ends_with(one); });
  Strings folders = windows_path_list(value_or_empty(environment, "PATH"));
  if (name.find_first_of("/\\") != std::string::npos) folders = {""};
  for (const auto& folder : folders) {
    for (const auto& extension : has_extension ? Strings{""} : extensions) {
      std::string path = path_in(folder, name + extension);
      if (file_info(path).value_or(FileInfo{}).type == FileType::regular) return path;
    }
  }
  return std::nullopt;
}

Result<Spawned> spawn_from_path(Command command, const Wiring& wiring) {
  std::string& name = command.arguments.front();
  const auto program = find_program(name, command.environment);
  if (!program && file_info(name).value_or(FileInfo{}).type == FileType::regular && has_text(file_name(name), "."))
    return failure("cannot run {}: it is no program or batch file. Put python or powershell -File before it", name);
  if (!program) return system_failure("cannot run " + name, ENOENT);
  name = *program;
  return spawn(command, wiring);
}

}  // namespace rocmcheck
