#include "base/lists.h"
#include "cli/completions.h"
#include "cli/console.h"
#include "cli/manual_page.h"

namespace rocmcheck {
namespace {

struct Generator {
  std::string name;
  std::string (*write)(const std::vector<Subcommand>&);
};

const std::vector<Generator> kGenerators = {
    {"man", manual_page}, {"bash", bash_completions}, {"zsh", zsh_completions}, {"fish", fish_completions}};

}  // namespace

Subcommand generate_command() {
  const auto names = [] { return mapped(kGenerators, &Generator::name); };
  const auto run = [names](const Strings& words) {
    const std::string asked = join(words, " ");
    const Generator* generator = first_with(kGenerators, &Generator::name, asked);
    if (generator == nullptr) reject("\"{}\" is none of {}.{}", asked, join(names()), suggestion(asked, names()));
    print(generator->write(all_commands()));
    return 0;
  };
  return {"generate", "man|bash|zsh|fish", "Print the manual page, or a shell's completions", {}, run, names};
}

}  // namespace rocmcheck
