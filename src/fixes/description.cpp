#include "fixes/description.h"

#include "base/lists.h"
#include "fixes/file_changes.h"
#include "fixes/shell.h"
#include "fixes/system_commands.h"
#include "os/windows_system.h"

namespace rocmcheck {
namespace {

enum class Direction : uint8_t { forward, back };

std::string command_line(const Strings& words) {
  if (this_windows() != nullptr) return shell_command(words, Shell::powershell);
  return join(mapped(words, shell_quote), " ");
}

struct Describer {
  Direction direction;
  StepEntry& entry;

  void operator()(const SystemCommand& command) const {
    entry.commands.push_back(command.str());
    if (command.needs_root) add_once(entry.needs, Need::root);
  }

  void operator()(const FileChange& change) const {
    if (change.before == change.after) return;
    if (direction == Direction::forward) {
      append(entry.diff, difference(change.path, change.before, change.after));
    } else {
      append(entry.diff, difference(change.path, change.after, change.before));
    }
    if (change.needs_root) add_once(entry.needs, Need::root);
  }

  void operator()(const Move& move) const {
    Strings words = {"mv", move.from, move.to};
    if (direction == Direction::back) std::swap(words[1], words[2]);
    entry.commands.push_back(command_line(words));
  }

  void operator()(const Membership& membership) const {
    (*this)(direction == Direction::forward ? joining_command(membership) : leaving_command(membership));
    add_once(entry.needs, Need::login);
  }

  void operator()(const AccountVariable& variable) const {
    const auto as_line = [&](const std::optional<std::string>& value) {
      return Content(value ? text("{}={}\n", variable.name, *value) : "");
    };
    (*this)(FileChange{kAccountVariablesKey, as_line(variable.before), as_line(variable.after)});
    std::erase_if(entry.diff, [](const std::string& line) { return line.starts_with("@@"); });
  }

  void operator()(const Installation& installation) const {
    const std::string project_files = join(mapped(installation.project_files, &FileChange::path), " and ");
    if (direction == Direction::back) {
      entry.notes.push_back(text("{} {}.", installation.is_new ? "It removes" : "It puts back the old packages of",
                                 installation.environment));
      if (!project_files.empty()) entry.notes.push_back(text("It restores {}.", project_files));
      return;
    }
    entry.downloads = true;
    for (const FileChange& file : installation.project_files) (*this)(file);
    append(entry.commands, mapped(installation.commands, command_line));
    if (!project_files.empty()) entry.notes.push_back(text("The installer edits {}.", project_files));
    if (!installation.is_new) entry.notes.push_back(text("The old packages are kept in {}.", installation.backup));
  }
};

StepEntry entry_for(const Step& step, Direction direction) {
  StepEntry entry{.title = step.title};
  const Describer describer{direction, entry};
  for (const Change& change : step.changes) std::visit(describer, change);
  for (const Refresh& refresh : step.refreshes) describer(refreshing_command(refresh));
  if (!step.retired.empty()) add_once(entry.needs, Need::login);
  std::ranges::sort(entry.needs);
  return entry;
}

}  // namespace

StepEntry describe_step(const Step& step) { return entry_for(step, Direction::forward); }

StepEntry describe_undoing(const Step& step) {
  StepEntry entry = entry_for(step, Direction::back);
  const bool is_restart = first_with(step.refreshes, &Refresh::kind, RefreshKind::service) != nullptr;
  if (!is_restart) entry.title = "Reverse: " + entry.title;
  return entry;
}

}  // namespace rocmcheck
