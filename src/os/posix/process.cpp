#include "os/process.h"

#include <unistd.h>

#include <filesystem>

#include "base/paths.h"
#include "os/file_system.h"
#include "os/posix/c_strings.h"

namespace rocmcheck {

Strings program_arguments(std::span<char* const> of_main) {
  return of_main.empty() ? Strings{} : Strings(of_main.begin() + 1, of_main.end());
}

Environment current_environment() {
  Strings assignments;
  for (char* const* entry = environ; *entry != nullptr; ++entry) assignments.emplace_back(*entry);
  return parse_assignments(assignments);
}

uint32_t own_uid() { return geteuid(); }

std::string login_identity() {
  const auto read = [](const char* path) { return trim(read_small_file(path).value_or("")); };
  return read("/proc/sys/kernel/random/boot_id") + " " + read("/proc/self/sessionid");
}

std::string own_executable() {
  std::error_code error;
  return std::filesystem::read_symlink(relaunch_path(), error);
}

std::string relaunch_path() { return "/proc/self/exe"; }

std::string parent_program() {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink(text("/proc/{}/exe", getppid()), error);
  // The kernel marks a program whose file is gone, as after an upgrade.
  return replace_all(file_name(path), " (deleted)", "");
}

Strings parent_command_line() {
  return tokens(read_small_file(text("/proc/{}/cmdline", getppid())).value_or(""), std::string_view("\0", 1));
}

std::string working_directory() {
  std::error_code error;
  return std::filesystem::current_path(error);
}

std::string typed_path(std::string_view typed) { return std::string(typed); }

Error replace_process(const Strings& arguments, const Environment& environment) {
  Strings words = arguments;
  Strings assignments = as_assignments(environment);
  execvpe(words.front().c_str(), c_strings(words).data(), c_strings(assignments).data());
  return system_failure(arguments.front(), errno).value();
}

}  // namespace rocmcheck
