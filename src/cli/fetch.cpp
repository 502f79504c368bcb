#include "base/paths.h"
#include "cli/command.h"
#include "cli/console.h"
#include "engine/download.h"
#include "fixes/shell.h"
#include "os/console.h"
#include "os/interrupts.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

std::string cache_folder() {
  const Environment environment = current_environment();
  if (const Strings local = windows_path_list(value_or_empty(environment, "LOCALAPPDATA")); !local.empty())
    return path_in(local.front(), "rocmcheck/data");
  if (const std::string chosen = value_or_empty(environment, "XDG_CACHE_HOME"); chosen.starts_with('/'))
    return path_in(chosen, "rocmcheck");
  const std::string home = value_or_empty(environment, "HOME");
  if (home.empty()) reject("neither XDG_CACHE_HOME nor HOME is set, so there is no cache to download into");
  return path_in(home, ".cache/rocmcheck");
}

}  // namespace

Subcommand fetch_command() {
  const auto mirror = std::make_shared<std::string>();
  const auto run = [mirror](const Strings& names) {
    catch_interrupts();
    for (const auto& name : names) {
      const std::string folder =
          or_reject(download_dataset(name, *mirror, cache_folder(), terminal_width(stderr).has_value()));
      print(folder + "\n");
      say("train on it with: rocmcheck --data " + shell_word(folder, shell_of_fixes()));
    }
    return 0;
  };
  return {"fetch",
          "DATASET",
          "Download mnist, fashion-mnist or cifar10, checksummed",
          {text_option("--mirror", "URL", "The folder to download the files from", *mirror)},
          run,
          downloadable_datasets};
}

}  // namespace rocmcheck
