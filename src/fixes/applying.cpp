#include "fixes/applying.h"

#include <ranges>

#include "base/lists.h"
#include "base/paths.h"
#include "fixes/file_changes.h"
#include "fixes/installations.h"
#include "fixes/system_commands.h"
#include "os/account_variables.h"

namespace rocmcheck {
namespace {

Result<void> carry_out(const FileChange& change) { return write_change(change); }
Result<void> carry_out(const Move& move) { return move_entry(move.from, move.to); }
Result<void> carry_out(const Membership& membership) { return run_system_command(joining_command(membership)); }
Result<void> carry_out(Installation& installation) { return install(installation); }

Result<void> carry_out(const AccountVariable& variable) {
  return write_account_variable(variable.name, variable.after);
}

Result<void> refresh_all(const std::vector<Refresh>& refreshes) {
  for (const Refresh& refresh : refreshes) {
    if (auto done = run_system_command(refreshing_command(refresh)); !done) return done;
  }
  return {};
}

// Takes back the changes of one step. Each may have been made in part, or not at all.
struct Reverter {
  bool is_from_earlier_run = false;  // So that what is there now may be the user's work.
  bool was_finished = false;
  Strings notes;

  Result<void> operator()(const FileChange& change) const {
    const auto found = read_content(change.path);
    if (!found) return failure(found.error());
    if (!*found && was_finished && !has_entry(parent_of(change.path))) return {};
    if (*found != change.before && *found != change.after && !is_torn(change, *found))
      return failure("{} has changed since", change.path);
    return restore_file(change, *found);
  }

  Result<void> operator()(const Move& move) {
    if (!has_entry(move.to)) return {};
    if (has_entry(move.from) && is_from_earlier_run) {
      const std::string aside = free_name(move.from + ".new");
      if (auto moved = move_entry(move.from, aside); !moved) return moved;
      notes.push_back(text("The cache that was built in the meantime is kept as {}.", aside));
    }
    return remove_tree(move.from).and_then([&] { return move_entry(move.to, move.from); });
  }

  Result<void> operator()(const Membership& membership) const {
    if (!is_member(membership.user, membership.group)) return {};
    return run_system_command(leaving_command(membership));
  }

  Result<void> operator()(const AccountVariable& variable) const {
    return write_account_variable(variable.name, variable.before);
  }

  Result<void> operator()(const Installation& installation) {
    if (was_finished && why_it_must_stay(installation)) return {};
    // Without a list of what the installer left, its files cannot be told from later ones.
    const auto kept = restore_environment(installation, is_from_earlier_run && !was_finished);
    if (!kept) return failure(kept.error());
    if (!kept->empty())
      notes.push_back(text("What the unfinished install left is kept in {}, which you can delete.", *kept));
    return {};
  }
};

Result<Strings> revert_changes(JournalEntry& entry, size_t index, bool is_from_earlier_run) {
  Step& step = entry.steps.at(index);
  Reverter reverter{is_from_earlier_run, step.is_finished};
  step.is_finished = false;
  // A full disk must not stand in the way of what frees it.
  (void)save_journal_entry(entry);
  for (const Change& change : std::views::reverse(step.changes)) {
    if (const auto reverted = std::visit(reverter, change); !reverted) return failure(reverted.error());
  }
  step.changes.clear();
  step.retired.clear();
  return reverter.notes;
}

Result<void> forget_step(JournalEntry& entry, size_t index) {
  entry.steps.erase(entry.steps.begin() + static_cast<ptrdiff_t>(index));
  return save_journal_entry(entry);
}

// Looks at the steps from the last to the first, each as the later ones would leave its files.
class ObstacleFinder {
 public:
  void look_at(const Step& step) {
    for (const Change& change : std::views::reverse(step.changes)) {
      if (const auto* file = std::get_if<FileChange>(&change)) look_at(*file, step.is_finished);
      if (const auto* installation = std::get_if<Installation>(&change)) look_at(*installation, step.is_finished);
      if (const auto* variable = std::get_if<AccountVariable>(&change)) look_at(*variable);
      const auto* move = std::get_if<Move>(&change);
      if (move != nullptr && step.is_finished && !has_entry(move->to))
        notes.push_back(text("{} is gone, so it cannot be moved back.", move->to));
    }
  }

  Strings obstacles;
  Strings notes;

 private:
  void look_at(const FileChange& change, bool is_finished) {
    const auto found = restored_.contains(change.path) ? restored_[change.path] : read_content(change.path);
    restored_[change.path] = change.before;
    if (!found) {
      obstacles.push_back(found.error().message);
    } else if (is_finished && !*found && change.after && !has_entry(parent_of(change.path))) {
      notes.push_back(text("The folder of {} is gone. If it was moved, the fix has moved with it.", change.path));
    } else if (*found != change.after && *found != change.before && (is_finished || !is_torn(change, *found))) {
      obstacles.push_back(change.path + " has changed since:");
      append(obstacles, difference(change.path, change.after, *found));
    }
  }

  void look_at(const AccountVariable& variable) {
    const auto found = read_account_variable(variable.name);
    if (!found) {
      obstacles.push_back(found.error().message);
    } else if (*found != variable.before && *found != variable.after) {
      obstacles.push_back(text("Your account's variable {} has changed since.", variable.name));
    }
  }

  void look_at(const Installation& installation, bool is_finished) {
    if (const auto why = is_finished ? why_it_must_stay(installation) : std::nullopt) {
      notes.push_back(*why);
      return;
    }
    const bool is_latest = !contains(environments_, installation.environment);
    environments_.push_back(installation.environment);
    if (is_finished && is_latest) append(obstacles, changes_since(installation));
    for (const FileChange& file : installation.project_files) {
      if (is_finished) look_at(file, true);
      restored_[file.path] = file.before;
    }
  }

  std::map<std::string, Content> restored_;
  Strings environments_;
};

ObstacleFinder looked_through(const JournalEntry& entry) {
  ObstacleFinder finder;
  for (const Step& step : std::views::reverse(entry.steps)) finder.look_at(step);
  return finder;
}

}  // namespace

Result<void> apply_step(JournalEntry& entry, Step step) {
  const size_t index = entry.steps.size();
  Step& begun = entry.steps.emplace_back(std::move(step));
  Result<void> done = save_journal_entry(entry);
  if (!done) {
    entry.steps.pop_back();
    return done;
  }
  for (Change& change : begun.changes) {
    if (done) done = std::visit([](auto& held) { return carry_out(held); }, change);
  }
  if (done) done = refresh_all(begun.refreshes);
  const bool was_noticed = done.has_value();
  begun.is_finished = done.has_value();
  if (done) done = save_journal_entry(entry);
  if (done) return done;

  const auto reverted = revert_changes(entry, index, false);
  if (!reverted)
    return failure("{}. Taking it back failed too, so run rocmcheck fix --undo: {}", done.error().message,
                   reverted.error().message);
  // The first failure is the one to report.
  if (was_noticed) (void)refresh_all(begun.refreshes);
  (void)forget_step(entry, index);
  return done;
}

Result<void> take_back_step(JournalEntry& entry, size_t index) {
  const auto reverted = revert_changes(entry, index, false);
  if (!reverted) return failure(reverted.error());
  return refresh_all(entry.steps[index].refreshes).and_then([&] { return forget_step(entry, index); });
}

Strings obstacles_to_undoing(const JournalEntry& entry) { return looked_through(entry).obstacles; }

Result<Strings> undo_entry(JournalEntry entry) {
  Strings notes = looked_through(entry).notes;
  std::vector<Refresh> refreshes;
  for (const Step& step : entry.steps) {
    for (const Refresh& refresh : step.refreshes) add_once(refreshes, refresh);
  }
  for (size_t index = entry.steps.size(); index-- > 0;) {
    const auto said = revert_changes(entry, index, true);
    if (!said) return said;
    append(notes, *said);
  }
  // The files are as they were by now, so a refresh that fails must not keep earlier fixes from being undone.
  for (const Refresh& refresh : refreshes) {
    const SystemCommand command = refreshing_command(refresh);
    if (const auto done = run_system_command(command); !done)
      notes.push_back(text("Run {} yourself: {}.", command, done.error().message));
  }
  entry.steps.clear();
  return save_journal_entry(entry).map([&] { return notes; });
}

Strings paths_changed_by(const Step& step) {
  Strings paths;
  for (const Change& change : step.changes) {
    if (const auto* file = std::get_if<FileChange>(&change)) paths.push_back(file->path);
    if (const auto* move = std::get_if<Move>(&change)) paths.push_back(move->from);
    if (const auto* installation = std::get_if<Installation>(&change)) {
      paths.push_back(installation->environment);
      append(paths, mapped(installation->project_files, &FileChange::path));
    }
  }
  return paths;
}

}  // namespace rocmcheck
