#pragma once

#include <string>
#include <vector>

#include "base/text.h"

// Makes any text safe in GitHub's Markdown.
namespace rocmcheck::markdown {

// One printable line, of a length that suits a page.
std::string clipped(const std::string& line);
// The same, and without links, mentions or markup.
std::string escaped(const std::string& line);
std::string fenced(const Strings& content, std::string_view language);
// The first row is the heading. Empty without rows.
std::string table(const std::vector<Strings>& rows);

}  // namespace rocmcheck::markdown
