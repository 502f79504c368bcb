#pragma once

#include "model/report.h"

namespace rocmcheck {

struct TerminalStyle {
  size_t width = 100;
  bool colour = false;
  bool unicode = true;
  int verbosity = 0;  // -1 shows only what is wrong; 1 every check.

  // `code` is a terminal's, such as 32 for green.
  std::string painted(std::string_view code, const std::string& words) const;
  std::string mark(Status status) const;
  // Printable, and without the signs of rocmcheck's own that the locale lacks.
  std::string spelled(const std::string& words) const;
  std::string bold(const std::string& words) const;
  std::string dim(const std::string& words) const;
  // Made printable and broken at spaces. `lead` starts the first line, and takes `indent` columns.
  std::string paragraph(const std::string& lead, size_t indent, const std::string& words) const;
};

std::string render_terminal(const Report& report, const TerminalStyle& style);
std::string render_applications(const std::vector<ApplicationEntry>& rows, const TerminalStyle& style);
// One finding with its evidence and fix.
std::string render_finding(const Finding& finding, const std::string& prefix, const TerminalStyle& style);

}  // namespace rocmcheck
