#include "report/markdown_text.h"

#include "base/lists.h"

namespace rocmcheck::markdown {

std::string clipped(const std::string& line) {
  constexpr size_t kLongestLine = 500;
  return printable(shortened(line, kLongestLine));
}

std::string escaped(const std::string& line) {
  const std::string safe = clipped(line);
  std::string out;
  for (size_t i = 0; i < safe.size(); ++i) {
    const auto is_alphanumeric = [&](size_t at) {
      return at < safe.size() && std::isalnum(static_cast<unsigned char>(safe[at])) != 0;
    };
    const bool is_inside_word = is_alphanumeric(i - 1) && is_alphanumeric(i + 1);
    if (std::string_view("\\`*[]<>|&~#$").find(safe[i]) != std::string_view::npos ||
        (safe[i] == '_' && !is_inside_word))
      out += '\\';
    out += safe[i];
    // GitHub makes links and mentions from the finished text, so only an invisible joiner stops them.
    const std::string_view so_far = std::string_view(safe).substr(0, i + 1);
    if (safe[i] == '@' || safe[i] == '#' || so_far.ends_with(":/") || so_far.ends_with("www")) out += "&#8288;";
  }
  return out;
}

std::string fenced(const Strings& content, std::string_view language) {
  if (content.empty()) return {};
  const std::string body = join(mapped(content, printable), "\n");
  std::string fence = "```";
  while (has_text(body, fence)) fence += '`';
  return text("{0}{1}\n{2}\n{0}\n\n", fence, language, body);
}

std::string table(const std::vector<Strings>& rows) {
  if (rows.empty()) return {};
  Strings spelt = mapped(rows, [](const Strings& row) { return text("| {} |\n", join(mapped(row, escaped), " | ")); });
  spelt.insert(spelt.begin() + 1, text("|{}|\n", join(Strings(rows.front().size(), "---"), "|")));
  return join(spelt, "") + "\n";
}

}  // namespace rocmcheck::markdown
