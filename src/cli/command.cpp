#include "cli/command.h"

#include <CLI/CLI.hpp>

#include "base/lists.h"
#include "cli/config.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

constexpr const char* kPurpose =
    "Tells whether what you run will compute correctly on this AMD GPU, and what to change if not.";

// By what the synopsis calls it. A text for `explain` is left as it is.
bool names_path(const std::string& placeholder) {
  return matches_any({"*PATH*", "FILE", "DIR", "REPORT*", "SOURCE"}, placeholder);
}

std::string overview(const std::vector<Subcommand>& commands) {
  std::string said = "Commands (check is the default; each takes --help):\n";
  for (const Subcommand& command : commands)
    said += text("  {:<28}{}\n", trim(command.name + " " + command.operands), command.summary);
  return said +
         "\nExit status: 0 nothing at or above --fail-on, 1 findings, 2 bad usage or undecided, 130 interrupted.";
}

std::string group_in_help(const Option& option) {
  const std::vector<std::pair<std::string, Strings>> groups = {
      {"What to test",
       {"python", "app", "all-apps", "libtorch", "pid", "gpu", "torch-device", "cpu-only", "root", "from", "target",
        "platform"}},
      {"How far", {"level", "override", "data", "epochs", "seed", "timeout", "retry-hangs"}},
      {"Which checks count", {"only", "skip", "require", "fail-on", "config"}},
      {"The report", {"format", "output", "label", "no-redact", "verbose", "quiet"}}};
  const auto* found =
      first_where(groups, [&](const auto& group) { return contains(group.second, option.long_name()); });
  return found != nullptr ? found->first : "Options";
}

void declare(CLI::App& parser, const Option& option) {
  const std::string help = option.help_with_choices();
  if (option.value.empty()) {
    parser.add_flag_callback(option.names, [&option] { option.take(""); }, help)->group(group_in_help(option));
    return;
  }
  const auto take = [&option](const Strings& values) {
    for (const auto& value : values) give_value(option, value);
  };
  parser.add_option_function<Strings>(option.names, take, help)
      ->type_name(option.value)
      ->group(group_in_help(option))
      ->allow_extra_args(false)
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void apply_config(const CLI::App& parser, const Options& options) {
  const CLI::Option* config = parser.get_option_no_throw("--config");
  if (config == nullptr || config->empty()) return;
  if (config->count() > 1) reject("--config can be given only once");
  const Strings given = filtered(mapped(options, &Option::long_name),
                                 [&](const std::string& name) { return parser.count("--" + name) > 0; });
  apply_defaults(load_config(config->results().front()), options, given);
}

void refuse_extras(const Subcommand& command, const Strings& operands) {
  Strings known;
  for (const Option& option : command.options) append(known, tokens(option.names, ","));
  for (const auto& word : operands) {
    if (word.starts_with('-') && word != "-")
      reject("{} has no option {}.{}", command.name, word, suggestion(split(word, '=').front(), known));
    if (command.operands.empty()) reject("{} takes no operand, and got \"{}\"", command.name, word);
  }
}

// `unparsed` is what the parser left of the words before "--". `rest` starts with that "--", if there is one.
Strings operands_of(const Subcommand& command, Strings unparsed, const Strings& rest) {
  if (command.passes_on_words && !unparsed.empty()) {
    // The other command line began before any "--", which is then one of its words.
    refuse_extras(command, {unparsed.front()});
    append(unparsed, rest);
    return unparsed;
  }
  refuse_extras(command, unparsed);
  if (!rest.empty()) unparsed.insert(unparsed.end(), rest.begin() + 1, rest.end());
  if (command.operands.empty()) refuse_extras(command, unparsed);
  return unparsed;
}

int parse_and_run(const Subcommand& command, const Strings& arguments, const std::string& footer) {
  const auto dashes = std::ranges::find(arguments, "--");
  CLI::App parser(footer.empty() ? command.summary : kPurpose,
                  trim(text("rocmcheck {} {}", footer.empty() ? command.name : "[COMMAND]", command.operands)));
  parser.allow_extras()->footer(footer)->get_formatter()->column_width(26);
  parser.prefix_command(command.passes_on_words);
  parser.set_version_flag("--version", "rocmcheck " ROCMCHECK_VERSION);
  for (const Option& option : command.options) declare(parser, option);
  try {
    parser.parse(Strings(std::make_reverse_iterator(dashes), arguments.rend()));
  } catch (const CLI::Success& asked) {
    return parser.exit(asked);
  } catch (const CLI::ParseError& error) {
    reject("{}", error.what());
  }
  apply_config(parser, command.options);
  const Strings operands = operands_of(command, parser.remaining(), Strings(dashes, arguments.end()));
  if (operands.empty() && !command.operands.empty() && !command.operands.starts_with('['))
    reject("usage: rocmcheck {} {}", command.name, command.operands);
  return command.run(names_path(command.operands) ? mapped(operands, typed_path) : operands);
}

}  // namespace

Seconds duration_from(const std::string& given) {
  const std::map<std::string, double> units = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  char* unit = nullptr;
  const double number = std::strtod(given.c_str(), &unit);
  if (!units.contains(unit) || !(number > 0) || number > 1e6) reject("\"{}\" is no time such as 90s, 10m or 2h", given);
  return Seconds(number * units.at(unit));
}

void give_value(const Option& option, const std::string& value) {
  const std::string name = "--" + option.long_name();
  if (!option.choices.empty() && !contains(option.choices, value)) {
    reject("{}: \"{}\" is none of {}.{}", name, value, join(option.choices), suggestion(value, option.choices));
  }
  or_reject(parsing(name, [&] {
    option.take(names_path(option.value) ? typed_path(value) : value);
    return true;
  }));
}

std::vector<Subcommand> all_commands() {
  return {check_command(),   fix_command(),   verify_command(),  soak_command(),    env_command(),    exec_command(),
          kernels_command(), image_command(), explain_command(), capture_command(), render_command(), compare_command(),
          fetch_command(),   demo_command(),  health_command(),  generate_command()};
}

int run_command_line(Strings arguments) {
  const auto commands = all_commands();
  if (arguments.empty() || arguments.front().starts_with('-'))
    return parse_and_run(commands.front(), arguments, overview(commands));
  const Subcommand* command = first_with(commands, &Subcommand::name, arguments.front());
  if (command == nullptr)
    reject("there is no command \"{}\".{} See rocmcheck --help.", arguments.front(),
           suggestion(arguments.front(), mapped(commands, &Subcommand::name)));
  arguments.erase(arguments.begin());
  return parse_and_run(*command, arguments, "");
}

}  // namespace rocmcheck
