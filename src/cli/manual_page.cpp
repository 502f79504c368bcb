#include "cli/manual_page.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kHead = R"(.TH ROCMCHECK 1 "" "rocmcheck )" ROCMCHECK_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
rocmcheck \- tell whether PyTorch will compute correctly on an AMD GPU
.SH SYNOPSIS
.B rocmcheck
.RI [ COMMAND "] [" OPTION ...]
.SH DESCRIPTION
.B rocmcheck
reads the driver, ROCm and PyTorch that are installed, chooses HSA_OVERRIDE_GFX_VERSION where one is needed,
and compares operators and trained models with the CPU.
It says what to change, and changes nothing itself.
The default command is
.BR check .
.SH COMMANDS
)";

constexpr std::string_view kTail = R"(.SH EXIT STATUS
.TP
0
Nothing at or above \-\-fail\-on.
.TP
1
Findings.
.TP
2
Bad usage or input, or a check that could not decide while nothing failed.
.TP
130
Interrupted. The report is written, and marked incomplete.
.SH SEE ALSO
The whole manual is installed in share/doc/rocmcheck, and starts at usage.md.
)";

std::string escaped(std::string_view words) { return replace_all(replace_all(words, "\\", "\\e"), "-", "\\-"); }

std::string heading_of(const Option& option) {
  return trim(text("\\fB{}\\fR {}", escaped(replace_all(option.names, ",", ", ")), escaped(option.value)));
}

}  // namespace

// An option is described under the first command that has it, and only named under the others.
std::string manual_page(const std::vector<Subcommand>& commands) {
  std::string page(kHead);
  Strings described;
  for (const Subcommand& command : commands) {
    page += text(".SS {}\n{}.\n", escaped(trim(command.name + " " + command.operands)), escaped(command.summary));
    Strings repeated;
    for (const Option& option : command.options) {
      const std::string entry = text(".TP\n{}\n{}.\n", heading_of(option), escaped(option.help_with_choices()));
      if (contains(described, entry)) {
        repeated.push_back(text("\\fB\\-\\-{}\\fR", escaped(option.long_name())));
      } else {
        page += entry;
        described.push_back(entry);
      }
    }
    if (!repeated.empty()) page += text(".PP\nAs above: {}.\n", join(repeated));
  }
  return page.append(kTail);
}

}  // namespace rocmcheck
