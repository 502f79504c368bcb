#pragma once

#include <functional>
#include <memory>

#include "base/reflection.h"
#include "base/result.h"
#include "base/seconds.h"

// The command line as data, from which the parser, the manual page and the completions are all made.
namespace rocmcheck {

constexpr int kExitFindings = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitInterrupted = 130;

// For the commands whose output is no report.
ROCMCHECK_ENUM(ListFormat, terminal, json)

struct Option {
  std::string names;  // "-o,--output"
  std::string value;  // What its value is called. Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> take;  // Throws BadInput.
  Strings choices;
  bool repeats = false;

  std::string help_with_choices() const { return choices.empty() ? help : text("{} ({})", help, join(choices)); }
  std::string long_name() const { return trim(tokens(names, ",").back(), "-"); }
};

using Options = std::vector<Option>;

struct Subcommand {
  std::string name;
  std::string operands;  // As in the synopsis. Empty if it takes none.
  std::string summary;
  Options options;
  std::function<int(const Strings& operands)> run;  // Throws BadInput.
  std::function<Strings()> operand_choices;         // For completions.
  // Its operands are another command line: from the first on, no word is an option of rocmcheck.
  bool passes_on_words = false;
};

inline Option flag(std::string names, std::string help, bool& target) {
  return {std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }};
}

inline Option text_option(std::string names, std::string value, std::string help, std::string& target) {
  return {std::move(names), std::move(value), std::move(help), [&target](const std::string& given) {
            if (given.empty()) reject("the value is empty");
            target = given;
          }};
}

inline Option list_option(std::string names, std::string value, std::string help, Strings& target) {
  return {std::move(names),
          std::move(value),
          std::move(help),
          [&target](const std::string& given) { target.push_back(given); },
          {},
          true};
}

template <class Enum>
Option enum_option(std::string names, std::string value, std::string help, Enum& target) {
  return {std::move(names), std::move(value), std::move(help),
          [&target](const std::string& given) { target = parse_enum<Enum>(given).value(); }, names_of<Enum>()};
}

template <class Number>
Number whole_number(const std::string& given, Number least) {
  const auto number = parse_number<Number>(given);
  if (!number || *number < least) reject("\"{}\" is not a whole number from {} up", given, least);
  return *number;
}

// From "90", "90s", "10m" or "1.5h". Throws BadInput.
Seconds duration_from(const std::string& given);

// Checks the value against the option's choices, and words errors as the option's. Throws BadInput.
void give_value(const Option& option, const std::string& value);

Subcommand check_command();
Subcommand fix_command();
Subcommand env_command();
Subcommand exec_command();
Subcommand verify_command();
Subcommand soak_command();
Subcommand kernels_command();
Subcommand image_command();
Subcommand explain_command();
Subcommand capture_command();
Subcommand render_command();
Subcommand compare_command();
Subcommand fetch_command();
Subcommand demo_command();
Subcommand health_command();
Subcommand generate_command();

std::vector<Subcommand> all_commands();

// Gives the exit status. Throws BadInput.
int run_command_line(Strings arguments);

}  // namespace rocmcheck
