#pragma once

#include <functional>
#include <optional>

#include "base/text.h"

// As much of sh as tells what a plain start script does. Nothing is run.
namespace rocmcheck {

// Of the first line, which names the interpreter.
constexpr size_t kLongestScriptLine = 512;

struct ScriptCommand {
  Strings words;  // With their quotes, and without redirections.
  int line = 0;
  bool is_conditional = false;  // In a branch, a loop, a function or a subshell, or after a test.
};

std::vector<ScriptCommand> parse_script(std::string_view script);

// Gives "" for a variable that is not set, and nothing for one whose value cannot be known.
using VariableLookup = std::function<std::optional<std::string>(const std::string&)>;

// Takes off the quotes, and puts in $NAME, ${NAME}, ${NAME:-default}, ${NAME:+other} and ~. Nothing for any other
// expansion, such as a command's output.
std::optional<std::string> expand_word(std::string_view word, const VariableLookup& lookup);

// The NAME of NAME=value. Empty for any other word.
std::string assigned_name(std::string_view word);

}  // namespace rocmcheck
