#include "cli/completions.h"

#include "base/lists.h"
#include "checks/table.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kBash = R"sh(_rocmcheck() {
  local command=@DEFAULT@ word=$2 options='' words='' files=''
  ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != -* ]] && command=${COMP_WORDS[1]}
  case $command in
@COMMANDS@  esac
  ((COMP_CWORD > 1)) || words='@NAMES@'
  case "$command $3" in
@VALUES@    *) [[ $word != -* ]] || words="$options --help" files='' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  [[ -z $files ]] || compopt -o default
}
complete -F _rocmcheck rocmcheck
)sh";

constexpr std::string_view kZsh = R"sh(#compdef rocmcheck
local command=@DEFAULT@
if ((CURRENT == 2)) && [[ $words[2] != -* ]]; then
  local -a names=(@NAMES@)
  _describe command names
  return
elif [[ $words[2] != -* ]]; then
  command=$words[2]
  shift words
  ((CURRENT--))
fi
case $command in
@COMMANDS@esac
)sh";

constexpr std::string_view kFish = R"sh(function __rocmcheck_in
    set -l words (commandline -opc)
    set -l command @DEFAULT@
    string match -qr '^[^-]' -- "$words[2]"; and set command $words[2]
    test $command = $argv[1]
end
complete -c rocmcheck -f
@COMMANDS@)sh";

// What can stand in one place on the command line.
struct Offer {
  Strings words;
  bool files = false;
};

bool names_files(const std::string& placeholder) {
  return matches_any({"FILE", "DIR", "PATH*", "REPORT*", "SOURCE", "*COMMAND*"}, placeholder);
}

Offer offer_for(const Option& option) {
  return {option.value == "GLOB" ? check_ids() : option.choices, names_files(option.value)};
}

Offer offer_for(const Subcommand& command) {
  return {command.operand_choices ? command.operand_choices() : Strings{}, names_files(command.operands)};
}

std::string filled(std::string_view script, const std::vector<Subcommand>& commands, const std::string& cases,
                   const std::string& names = {}) {
  return replace_all(replace_all(replace_all(script, "@DEFAULT@", commands.front().name), "@COMMANDS@", cases),
                     "@NAMES@", names);
}

std::string in_bash(const Offer& offer) {
  return text("words='{}' files='{}'", join(offer.words, " "), offer.files ? "yes" : "");
}

std::string in_zsh(const Offer& offer) {
  if (offer.files) return "_files";
  return offer.words.empty() ? " " : text("({})", join(offer.words, " "));
}

std::string in_fish(const Offer& offer) {
  if (offer.files) return " -F";
  return offer.words.empty() ? "" : text(" -f -a '{}'", join(offer.words, " "));
}

std::string zsh_specification(const Option& option, const std::string& name) {
  const std::string help = replace_all(replace_all(option.help, "[", "\\["), "]", "\\]");
  return shell_quote(text("{}{}[{}]{}", option.repeats ? "*" : "", name, help,
                          option.value.empty() ? "" : text(":value:{}", in_zsh(offer_for(option)))));
}

}  // namespace

std::string bash_completions(const std::vector<Subcommand>& commands) {
  std::string cases;
  std::string values;
  for (const Subcommand& command : commands) {
    Strings names;
    for (const Option& option : command.options) {
      const Strings own = tokens(option.names, ",");
      append(names, own);
      const auto patterns = mapped(own, [&](const std::string& name) { return text("'{} {}'", command.name, name); });
      if (!option.value.empty()) values += text("    {}) {} ;;\n", join(patterns, " | "), in_bash(offer_for(option)));
    }
    cases += text("    {}) options='{}' {} ;;\n", command.name, join(names, " "), in_bash(offer_for(command)));
  }
  return replace_all(filled(kBash, commands, cases, join(mapped(commands, &Subcommand::name), " ")), "@VALUES@",
                     values);
}

std::string zsh_completions(const std::vector<Subcommand>& commands) {
  std::string cases;
  Strings names;
  for (const Subcommand& command : commands) {
    names.push_back(shell_quote(command.name + ":" + command.summary));
    Strings specifications = {"--help"};
    for (const Option& option : command.options) {
      for (const auto& name : tokens(option.names, ",")) specifications.push_back(zsh_specification(option, name));
    }
    if (!command.operands.empty()) specifications.push_back(shell_quote("*:operand:" + in_zsh(offer_for(command))));
    cases += text("  {}) _arguments : {} ;;\n", command.name, join(specifications, " \\\n    "));
  }
  return filled(kZsh, commands, cases, join(names, "\n    "));
}

std::string fish_completions(const std::vector<Subcommand>& commands) {
  std::string rules;
  for (const Subcommand& command : commands) {
    rules += text("complete -c rocmcheck -n 'test (count (commandline -opc)) = 1' -a {} -d {}\n", command.name,
                  shell_quote(command.summary));
    const std::string lead = text("complete -c rocmcheck -n '__rocmcheck_in {}'", command.name);
    if (const std::string operands = in_fish(offer_for(command)); !operands.empty()) rules += lead + operands + "\n";
    for (const Option& option : command.options) {
      const std::string letter = option.names.starts_with("--") ? "" : " -s " + option.names.substr(1, 1);
      const std::string value = option.value.empty() ? "" : " -r" + in_fish(offer_for(option));
      rules += text("{}{} -l {}{} -d {}\n", lead, letter, option.long_name(), value, shell_quote(option.help));
    }
  }
  return filled(kFish, commands, rules);
}

}  // namespace rocmcheck
