#include "probes/container/interpreter.h"

#include "base/lists.h"
#include "formats/shell_script.h"

namespace rocmcheck {

std::optional<std::string> expand(const std::string& word, const Interpreter& shell) {
  return expand_word(word, [&](const std::string& name) -> std::optional<std::string> {
    if (const auto number = parse_number<size_t>(name)) {
      if (*number == 0) return std::nullopt;
      return *number <= shell.arguments.size() ? shell.arguments[*number - 1] : "";
    }
    if (shell.unknown.contains(name)) return std::nullopt;
    return value_of(shell.state.process.environment, name).value_or(value_or_empty(shell.unexported, name));
  });
}

Strings expand_all(const Strings& words, const Interpreter& shell) {
  constexpr size_t kMostWords = 256;
  Strings expanded;
  for (const auto& word : words) {
    if (expanded.size() > kMostWords) break;
    if (contains(Strings{"$@", "${@}", "$*"}, trim(word, "\""))) {
      append(expanded, shell.arguments);
    } else if (const auto value = expand(word, shell); value && word.starts_with('$')) {
      append(expanded, tokens(*value));
    } else {
      expanded.push_back(value.value_or(word));
    }
  }
  return expanded;
}

}  // namespace rocmcheck
