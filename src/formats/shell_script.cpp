#include "formats/shell_script.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kNameLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
constexpr size_t kDeepestQuoting = 16;

// The length of what starts `rest` and belongs together: a quoted text, a substitution, or one letter.
size_t unit_length(std::string_view rest) {
  std::string closers;
  size_t at = 0;
  do {
    const std::string_view next = rest.substr(at, 2);
    const char closer = closers.empty() ? '\0' : closers.back();
    ++at;
    if (!closers.empty() && next[0] == closer) {
      closers.pop_back();
    } else if (closer == '\'') {
      continue;
    } else if (next[0] == '\\') {
      ++at;
    } else if (next == "$(" || next == "${") {
      closers += next == "$(" ? ')' : '}';
      ++at;
    } else if (next[0] == '(' && closer == ')') {
      closers += ')';
    } else if (next[0] == '"' || next[0] == '`' || (next[0] == '\'' && closer != '"')) {
      closers += next[0];
    }
  } while (!closers.empty() && at < rest.size());
  return std::min(at, rest.size());
}

class ScriptReader {
 public:
  explicit ScriptReader(std::string_view script) : rest_(script) {}

  std::vector<ScriptCommand> read() {
    while (!rest_.empty()) step();
    end_command();
    return std::move(commands_);
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    return taken;
  }

  void step() {
    const char letter = rest_.front();
    const bool is_of_redirection = letter == '&' && (word_.ends_with('>') || rest_.starts_with("&>"));
    if (rest_.starts_with("\\\n")) {
      take(2);
    } else if (letter == '#' && word_.empty()) {
      take(rest_.find('\n'));
    } else if (letter == ' ' || letter == '\t') {
      end_word();
      take(1);
    } else if (std::string_view("\n;&|()").find(letter) != std::string_view::npos && !is_of_redirection) {
      read_operator();
    } else {
      if (word_.empty() && words_.empty()) first_line_ = line_;
      word_ += take(unit_length(rest_));
    }
  }

  void read_operator() {
    const bool had_command = !word_.empty() || !words_.empty();
    const bool was_test = end_command();
    const std::string_view sign = take(rest_.starts_with("&&") || rest_.starts_with("||") ? 2 : 1);
    if (sign == "&&" || sign == "||") {
      follows_test_ = follows_test_ || was_test || sign == "||";
    } else if (had_command) {
      follows_test_ = false;
    }
    if (sign == "(") ++subshells_;
    // A pattern of `case` ends with one that nothing opened.
    if (sign == ")" && subshells_ > 0) --subshells_;
    if (sign == "\n") skip_here_document();
  }

  void skip_here_document() {
    const std::string end = std::exchange(document_end_, "");
    while (!end.empty() && !rest_.empty()) {
      if (trim(take(std::min(rest_.find('\n'), rest_.size() - 1) + 1)) == end) return;
    }
  }

  void end_word() {
    if (word_.empty()) return;
    const std::string word = std::exchange(redirection_, "") + std::exchange(word_, "");
    const size_t sign = word.find_first_not_of("0123456789&");
    if (sign == std::string::npos || (word[sign] != '<' && word[sign] != '>')) {
      words_.push_back(word);
    } else if (word.find_first_not_of("<>&-", sign) == std::string::npos) {
      redirection_ = word;
    } else if (word.starts_with("<<") && !word.starts_with("<<<")) {
      document_end_ = trim(word, "<-\"'\\");
    }
  }

  // Gives whether it was a test.
  bool end_command() {
    end_word();
    const Strings words = std::exchange(words_, {});
    size_t first = 0;
    for (; first < words.size(); ++first) {
      const std::string& word = words[first];
      if (matches_any({"if", "case", "for", "while", "until", "select", "{"}, word)) {
        ++blocks_;
      } else if (matches_any({"fi", "esac", "done", "}"}, word)) {
        blocks_ = std::max(blocks_ - 1, 0);
      } else if (word == "function") {
        ++first;
      } else if (!matches_any({"then", "else", "elif", "do", "!"}, word)) {
        break;
      }
    }
    if (first >= words.size()) return false;
    commands_.push_back({{words.begin() + static_cast<std::ptrdiff_t>(first), words.end()},
                         first_line_,
                         blocks_ > 0 || subshells_ > 0 || follows_test_});
    return matches_any({"[", "[[", "test", "command", "which", "type", "grep", "*grep"}, words[first]);
  }

  std::string_view rest_;
  std::vector<ScriptCommand> commands_;
  Strings words_;
  std::string word_;
  std::string redirection_;  // One whose file is the next word.
  std::string document_end_;
  int line_ = 1;
  int first_line_ = 1;
  int blocks_ = 0;
  int subshells_ = 0;
  bool follows_test_ = false;
};

std::optional<std::string> expand_text(std::string_view rest, const VariableLookup& lookup, bool is_quoted,
                                       size_t depth);

// What stands between ${ and }.
std::optional<std::string> expand_braces(std::string_view inner, const VariableLookup& lookup, size_t depth) {
  const std::string name(inner.substr(0, inner.find_first_not_of(kNameLetters)));
  std::string_view rule = inner.substr(name.size());
  auto value = name.empty() ? std::nullopt : lookup(name);
  if (!value || rule.empty()) return value;
  if (rule.starts_with(':')) rule.remove_prefix(1);
  const bool is_default = rule.starts_with('-') || rule.starts_with('=');
  if (!is_default && !rule.starts_with('+')) return std::nullopt;
  if (is_default != value->empty()) return value;
  return expand_text(rule.substr(1), lookup, false, depth + 1);
}

std::optional<std::string> expand_text(std::string_view rest, const VariableLookup& lookup, bool is_quoted,
                                       size_t depth) {
  constexpr size_t kLongestWord = 1 << 14;
  std::string expanded;
  while (!rest.empty()) {
    size_t length = is_quoted && rest.starts_with('\'') ? 1 : unit_length(rest);
    const std::string_view unit = rest.substr(0, length);
    std::optional<std::string> part(unit);
    if (unit.starts_with("$(") || unit.starts_with('`') || depth > kDeepestQuoting) return std::nullopt;
    if (unit == "$") {
      length = std::min(rest.find_first_not_of(kNameLetters, 1), rest.size());
      part = expand_braces(rest.substr(1, length - 1), lookup, depth);
    } else if (unit.starts_with("${")) {
      part = expand_braces(unit.substr(2, std::max<size_t>(length, 3) - 3), lookup, depth);
    } else if (unit.starts_with('\\')) {
      part = unit.substr(1);
    } else if (length > 1) {
      const std::string_view inner = unit.substr(1, length - 2);
      part = unit.starts_with('"') ? expand_text(inner, lookup, true, depth + 1) : std::string(inner);
    }
    if (!part || expanded.size() + part->size() > kLongestWord) return std::nullopt;
    expanded += *part;
    rest.remove_prefix(length);
  }
  return expanded;
}

}  // namespace

std::vector<ScriptCommand> parse_script(std::string_view script) { return ScriptReader(script).read(); }

std::optional<std::string> expand_word(std::string_view word, const VariableLookup& lookup) {
  if (word.starts_with("~/")) return expand_text(text("${{HOME}}{}", word.substr(1)), lookup, false, 0);
  return expand_text(word, lookup, false, 0);
}

std::string assigned_name(std::string_view word) {
  const size_t sign = word.find_first_not_of(kNameLetters);
  if (sign == std::string_view::npos || word[sign] != '=') return {};
  return std::string(word.substr(0, sign));
}

}  // namespace rocmcheck
