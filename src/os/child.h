#pragma once

#include <memory>
#include <stop_token>

#include "base/ending.h"
#include "base/environment.h"
#include "base/frame.h"
#include "base/result.h"
#include "os/clock.h"
#include "os/credentials.h"

// Running code that cannot be trusted to end, or to end well.
namespace rocmcheck {

struct Command {
  Strings arguments;  // The first is the program's path.
  Environment environment;
  std::optional<Credentials> user;  // Needs root.
  std::stop_token stop;             // Ends a wait for it as an interrupt does.
};

// A process that may abort, hang or flood its output without harming this one.
// Its whole process group dies with this object, and with this process however that ends.
class Child {
 public:
  // Its standard input is the channel; os/channel.h has that end.
  static Result<std::unique_ptr<Child>> start(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // After false or nothing from these two, only end() is left to call.
  bool send(std::string_view header, std::string_view payload, Seconds limit);
  std::optional<Frame> receive(Seconds limit);

  // Gives a child that has not timed out `patience` to exit by itself.
  Ending end(Seconds patience = Seconds(2));

 private:
  class Process;
  explicit Child(std::unique_ptr<Process> process);

  std::unique_ptr<Process> process_;
};

}  // namespace rocmcheck
