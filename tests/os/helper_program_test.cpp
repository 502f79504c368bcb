#include "os/helper_program.h"

#include <gmock/gmock.h>

namespace rocmcheck {
namespace {

TEST(HelperProgram, GivesItsOutputAndThenTheEnd) {
  const HelperProgram helper({"printf", "data"}, HelperProgram::Link::output_pipe);
  std::string bytes(100, '\0');
  EXPECT_EQ(bytes.substr(0, helper.output()(bytes.data(), bytes.size())), "data");
  EXPECT_EQ(helper.output()(bytes.data(), bytes.size()), 0U);
}

TEST(HelperProgram, AnswersOnItsSocket) {
  const HelperProgram helper({"sh", "-c", "exec cat >&0"}, HelperProgram::Link::message_socket);
  helper.send("question");
  EXPECT_EQ(helper.receive(Seconds(60)).first, "question");
  EXPECT_THROW(helper.receive(Seconds(0.1)), BadInput);
}

TEST(RunAttached, GivesTheStatusAsAShellWould) {
  EXPECT_EQ(run_attached({"sh", "-c", "exit 22"}).value(), 22);
  EXPECT_EQ(run_attached({"sh", "-c", "kill -KILL $$"}).value(), 137);
}

TEST(RunAttached, NamesAProgramThatIsNotInstalled) {
  EXPECT_EQ(run_attached({"no-such-program"}).error().message, "cannot run no-such-program: No such file or directory");
}

}  // namespace
}  // namespace rocmcheck
