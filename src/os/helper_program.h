#pragma once

#include <memory>

#include "base/result.h"
#include "base/seconds.h"
#include "os/input_stream.h"

// Programs that fetch data or do a job for rocmcheck. They come from PATH, and share its standard error.
namespace rocmcheck {

class HelperProgram {
 public:
  enum class Link : uint8_t { output_pipe, message_socket };

  // Throws BadInput. A message socket is the program's standard input.
  HelperProgram(const Strings& arguments, Link link);
  HelperProgram(const HelperProgram&) = delete;
  HelperProgram& operator=(const HelperProgram&) = delete;
  ~HelperProgram();

  static bool is_installed(const std::string& name);

  // What comes through the output pipe. This object must outlive it.
  InputStream output() const;
  void send(std::string_view message) const;

  // The next message, with the stream that came with it, if any. Both throw BadInput after that long a silence.
  std::pair<std::string, InputStream> receive(Seconds idle_limit) const;

 private:
  struct Process;

  std::string name_;
  std::unique_ptr<Process> process_;
};

// Runs a program on this one's standard streams, and gives its exit status. An interrupt ends it, and is an error.
Result<int> run_attached(const Strings& arguments);

// What is shown goes to standard error.
enum class Output : uint8_t { shown, kept_for_errors };

// Runs a program that gets no input. Any exit status but 0 is an error. An interrupt ends only one that is shown.
Result<void> run_to_success(const Strings& arguments, Output output);

}  // namespace rocmcheck
