#include "formats/shell_script.h"

#include <gmock/gmock.h>

#include "base/environment.h"
#include "base/lists.h"

namespace rocmcheck {
namespace {

Strings commands_in(std::string_view script) {
  return mapped(parse_script(script), [](const ScriptCommand& command) {
    return text("{}{} {}", command.line, command.is_conditional ? "?" : "", join(command.words, "|"));
  });
}

std::optional<std::string> expanded_word(std::string_view word) {
  return expand_word(word,
                     [](const std::string& name) { return value_or_empty({{"A", "a b"}, {"HOME", "/h"}}, name); });
}

TEST(ShellScript, QuotesCommentsAndRedirectionsPartNoCommand) {
  EXPECT_THAT(commands_in("a 'b;c' \"$(d \")\")\" \\\n e > log 2>&1 # f; g\nh && i"),
              testing::ElementsAre("1 a|'b;c'|\"$(d \")\")\"|e", "3 h", "3 i"));
}

TEST(ShellScript, WhatMayNotRunIsConditional) {
  EXPECT_THAT(commands_in("if a; then\n b\nfi\n[ c ] && d\ne || f\ng() {\n h\n}\n(i)\nj"),
              testing::ElementsAre("1? a", "2? b", "4 [|c|]", "4? d", "5 e", "5? f", "6 g", "7? h", "9? i", "10 j"));
  EXPECT_EQ(commands_in("case a in\n b) c;;\nesac\nd").back(), "4 d");
}

TEST(ShellScript, AHereDocumentHoldsNoCommands) {
  EXPECT_THAT(commands_in("cat << 'END'\nexport A=1 it's\nEND\nb"), testing::ElementsAre("1 cat", "4 b"));
}

TEST(ShellScript, PlainExpansionsAreMadeAndOthersAreUnknown) {
  EXPECT_EQ(expanded_word("\"$A's\"'$A'\\$"), "a b's$A$");
  EXPECT_EQ(expanded_word("${B:-${A}}:${A:-x}${B:+y}${A:+z}"), "a b:a bz");
  EXPECT_EQ(expanded_word("~/bin"), "/h/bin");
  for (const char* word : {"$(a)", "\"`a`\"", "${A%b}", "$$"}) EXPECT_EQ(expanded_word(word), std::nullopt);
}

}  // namespace
}  // namespace rocmcheck
