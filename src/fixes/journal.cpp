#include "fixes/journal.h"

#include <ranges>

#include "base/lists.h"
#include "base/paths.h"
#include "fixes/exact_json.h"
#include "os/clock.h"
#include "os/file_system.h"
#include "os/files.h"
#include "os/process.h"
#include "os/windows_system.h"

namespace rocmcheck {
namespace {

std::string entry_file(const std::string& folder, int number) { return path_in(folder, text("fix-{}.json", number)); }

std::vector<int> entry_numbers(const std::string& folder) {
  std::vector<int> numbers;
  for (const auto& name : list_folder(folder).value_or(Strings{})) {
    const Strings parts = tokens(name, "-.");
    const auto number = parts.size() == 3 ? parse_number<int>(parts[1]) : std::nullopt;
    if (number && path_in(folder, name) == entry_file(folder, *number)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

JournalEntry parse_entry(const std::string& path) {
  const Json document = parse_exactly(or_reject(read_content(path)).value_or(""));
  if (!document.is_object() || !document.contains("format")) reject("it is no journal of rocmcheck");
  if (document["format"] != kJournalFormat)
    reject("its format is {}, and this rocmcheck knows only {}", dump_json(document["format"]), kJournalFormat);
  // A key that is lost must not pass for "there was no such file".
  const auto saved = decode<SavedFix>(document);
  if (encode(saved) != document) reject("it has been edited, and is no longer whole");
  return {saved, path};
}

}  // namespace

bool JournalEntry::was_cut_off() const { return !std::ranges::all_of(steps, &Step::is_finished); }

Result<std::string> journal_folder(const Environment& environment) {
  if (this_windows() != nullptr) {
    const Strings local = windows_path_list(value_or_empty(environment, "LOCALAPPDATA"));
    if (local.empty()) return failure("LOCALAPPDATA names no folder for the journal");
    return path_in(local.front(), "rocmcheck");
  }
  // The specification says to ignore a relative one.
  if (const std::string state = value_or_empty(environment, "XDG_STATE_HOME"); state.starts_with('/'))
    return path_in(state, "rocmcheck");
  const std::string home = value_or_empty(environment, "HOME");
  if (!home.starts_with('/')) return failure("neither XDG_STATE_HOME nor HOME names a folder for the journal");
  return path_in(home, ".local/state/rocmcheck");
}

Result<std::vector<JournalEntry>> read_journal(const std::string& folder) {
  if (const auto listed = list_folder(folder); !listed && !listed.error().is_not_found())
    return failure(listed.error());
  std::vector<JournalEntry> entries;
  for (const int number : entry_numbers(folder)) {
    const std::string path = entry_file(folder, number);
    auto entry = parsing(path, [&] { return parse_entry(path); });
    if (!entry) return failure("{}. Without that file, its fix stays and the others can go on.", entry.error().message);
    entries.push_back(std::move(*entry));
  }
  return entries;
}

Result<std::shared_ptr<void>> lock_journal(const std::string& folder) {
  Strings missing;
  for (std::string path = folder; !has_entry(path) && parent_of(path) != path; path = parent_of(path))
    missing.push_back(path);
  Result<void> made;
  for (const auto& path : std::views::reverse(missing)) {
    if (made) made = add_folder(path);
  }
  auto lock = made.and_then([&] { return lock_private_folder(folder); });
  if (!lock && lock.error().system_code == EWOULDBLOCK)
    return failure("another rocmcheck fix, or an installer that one started, is still running");
  return lock;
}

JournalEntry next_journal_entry(const std::string& folder) {
  const std::vector<int> numbers = entry_numbers(folder);
  return {{.started = utc_timestamp(), .login = login_identity()},
          entry_file(folder, numbers.empty() ? 1 : numbers.back() + 1)};
}

Result<void> save_journal_entry(const JournalEntry& entry) {
  if (entry.steps.empty()) return remove_tree(entry.path);
  return write_atomically(entry.path, dump_exactly(encode<SavedFix>(entry)));
}

}  // namespace rocmcheck
