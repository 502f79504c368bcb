#pragma once

#include <chrono>
#include <cstdio>

#include "base/environment.h"
#include "base/result.h"

// This process's own dealings with the operating system.
namespace rocmcheck {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
 public:
  Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Keeps files from taking the number of a closed standard stream, and makes a closed pipe an error, not a signal.
void guard_standard_streams();

// From here on SIGINT and SIGTERM only set a flag, so that a report can still be written.
void catch_interrupts();
// Puts back what was there before, which under nohup or in a background job is to ignore them.
void release_interrupts();
bool was_interrupted();

uint32_t own_uid();
std::string own_executable();
std::string working_directory();
std::string utc_timestamp();
// The width in columns, if the stream is a terminal.
std::optional<int> terminal_width(std::FILE* stream);
bool is_input_redirected();
Result<std::string> read_standard_input(size_t limit);
Result<void> write_standard_output(std::string_view content);

// Runs a program from PATH that shares this one's standard error, and gives its exit status.
Result<int> run_attached(const Strings& arguments);
// Returns only if the program cannot be started.
Error replace_process(const Strings& arguments, const Environment& environment);

// A null-terminated view for execve. `strings` must outlive it.
std::vector<char*> c_strings(Strings& strings);

}  // namespace rocmcheck
