#include "formats/log_lines.h"

namespace rocmcheck {
namespace {

constexpr size_t kLongestLine = 1 << 16;

// The length of the colour code or other control sequence that starts `rest`, or 0.
size_t control_length(std::string_view rest) {
  constexpr size_t kLongest = 32;
  // A paste often loses the escape character, and JSON spells it out.
  for (const std::string_view escape : {"\x1b", "\\u001b", "\\x1b", "\\033", ""}) {
    if (!rest.starts_with(escape) || !rest.substr(escape.size()).starts_with('[')) continue;
    const size_t last = rest.substr(0, kLongest).find_first_not_of("0123456789;?", escape.size() + 1);
    if (last == std::string_view::npos) return 0;
    const bool is_bare_colour = rest[last] == 'm' && last > 1;
    return !escape.empty() || is_bare_colour ? last + 1 : 0;
  }
  return 0;
}

TextLine plain_line(size_t number, std::string_view raw) {
  constexpr size_t kBoxCharacterSize = 3;
  TextLine line{number};
  for (size_t at = 0; at < raw.size();) {
    const std::string_view rest = raw.substr(at);
    const char letter = rest.front();
    if (const size_t length = letter == '\x1b' || letter == '\\' || letter == '[' ? control_length(rest) : 0) {
      at += length;
    } else if (rest.starts_with("\xe2\x94") || rest.starts_with("\xe2\x95")) {
      line.is_boxed = true;
      line.words += ' ';
      at += kBoxCharacterSize;
    } else if (rest.starts_with("\xc2\xa0")) {
      line.words += ' ';
      at += 2;
    } else {
      if (letter != '\0') line.words += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
      ++at;
    }
  }
  line.words = trim(line.words);
  line.is_boxed = line.is_boxed || line.words.starts_with('|');
  line.words = trim(line.words, "| ");
  return line;
}

}  // namespace

void for_each_line(const Chunks& content, const std::function<void(const TextLine&)>& take) {
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  std::string head;
  const Chunks whole = peeked(content, kUtf8Mark.size(), head);
  if (starts_as_utf16(head))
    reject(
        "it is UTF-16, as PowerShell saves it. Save it as UTF-8, or in PowerShell run: Get-Content FILE | rocmcheck "
        "explain");
  std::string pending;
  size_t number = 1;
  const auto flush = [&] {
    take(plain_line(number, std::string_view(pending).substr(pending.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0)));
    pending.clear();
  };
  for (std::string_view chunk = whole(); !chunk.empty(); chunk = whole()) {
    for (const char letter : chunk) {
      // A progress bar returns to the start of its line, and an error may then overwrite it.
      const bool ends_line = letter == '\n' || letter == '\r';
      if (!ends_line) pending += letter;
      if ((ends_line && !pending.empty()) || pending.size() >= kLongestLine) flush();
      if (letter == '\n') ++number;
    }
  }
  if (!pending.empty()) flush();
}

}  // namespace rocmcheck
