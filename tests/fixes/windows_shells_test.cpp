#include <gmock/gmock.h>

#include "fixes/shell.h"
#include "fixes/wording.h"

namespace rocmcheck {
namespace {

TEST(PowerShell, TextFromTheMachineStaysText) {
  EXPECT_EQ(shell_word("C:/a b/$(calc)`;x", Shell::powershell), R"('C:\a b\$(calc)`;x')");
  EXPECT_EQ(shell_word("it's ‘so’", Shell::powershell), "'it''s ‘‘so’’'");
  EXPECT_EQ(shell_word("$HOME/$(calc) \"“`", Shell::powershell), R"("${HOME}\`$(calc) `"`“``")");
  EXPECT_EQ(shell_word("torch[a,b]==2.1", Shell::powershell), "'torch[a,b]==2.1'");
}

TEST(PowerShell, AProgramInQuotesIsCalled) {
  EXPECT_EQ(shell_command({"C:/a b/python.exe", "-m", "pip"}, Shell::powershell), R"(& 'C:\a b\python.exe' -m pip)");
  EXPECT_EQ(shell_command({"C:/ab/python.exe", "-m", "pip"}, Shell::powershell), R"(C:\ab\python.exe -m pip)");
}

TEST(Cmd, TextFromTheMachineStaysText) {
  EXPECT_EQ(shell_word("C:/a&b/%PATH%", Shell::cmd), R"("C:\a&b\"^%"PATH"^%"")");
  EXPECT_EQ(shell_word("C:/a b/", Shell::cmd), R"("C:\a b\\")");
  EXPECT_THAT(spell_change({.set = {{"A", "x&y"}, {"B", "\"&calc %C%"}}, .unset = {"D"}}, Shell::cmd),
              testing::ElementsAre(R"(set "D=")", R"(set "A=x&y")", R"(set B=^"^&calc %^C%)"));
}

TEST(WindowsShells, EnvTakesValuesLiterallyAndAFixExpandsWhatRedactionLeft) {
  const EnvironmentChange change{.set = {{"A", "$HOME/x"}}};
  EXPECT_EQ(spell_change(change, Shell::powershell).front(), "$env:A = '$HOME/x'");
  const Fix fix = word_fix({SetVariables{.change = change, .shell = Shell::cmd}}, Shell::cmd);
  EXPECT_EQ(fix.commands.front(), R"(set "A=%USERPROFILE%/x")");
}

}  // namespace
}  // namespace rocmcheck
