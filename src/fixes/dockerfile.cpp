#include "fixes/dockerfile.h"

#include "base/text.h"

namespace rocmcheck {

std::string as_dockerfile_line(const std::string& command) {
  // A line break in a name from the image would start an instruction of its own.
  std::string line = printable(command);
  if (matches_any({"ENV *", "COPY *", "rocmcheck *"}, line)) return line;
  if (line.starts_with("sudo ")) line.erase(0, std::string_view("sudo ").size());
  if (line.starts_with("apt install "))
    line = "apt-get update && apt-get install -y" + line.substr(std::string_view("apt install").size());
  if (line.starts_with("dnf install ")) line += " -y";
  return "RUN " + replace_all(line, "| sudo tee ", "| tee ");
}

Strings env_lines(const Environment& variables) {
  Strings instructions;
  for (const auto& [name, value] : variables) {
    std::string word = value;
    for (const char* special : {"\\", "\"", "$"}) word = replace_all(word, special, text("\\{}", special));
    instructions.push_back(shell_quote(value) == value ? text("ENV {}={}", name, word)
                                                       : text("ENV {}=\"{}\"", name, word));
  }
  return instructions;
}

}  // namespace rocmcheck
