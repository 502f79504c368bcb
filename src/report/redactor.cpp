#include "report/redactor.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/lists.h"
#include "base/paths.h"
#include "report/addresses.h"
#include "report/scanning.h"
#include "report/secrets.h"
#include "report/system_names.h"

namespace rocmcheck {
namespace {

using namespace scanning;

constexpr std::string_view kUuidPrefix = "GPU-";
constexpr size_t kUuidDigits = 16;
// Containers set HOME to such folders, which are nobody's.
const Strings kSharedFolders = tokens("/tmp /var /var/tmp /usr /opt /etc /home /dev /dev/null /bin /run /mnt");
const Strings kSharedProfiles = {"Public", "Default", "Default User", "All Users", "Shared"};

// Homes and names

std::string without_final_slashes(std::string_view path) {
  return std::string(path.substr(0, path.find_last_not_of('/') + 1));
}

// For zsh and fish, letters beyond ASCII continue a variable's name. Typographic quotes and dashes start with E2.
bool continues_word(char letter) {
  return is_alphanumeric(letter) || (static_cast<unsigned char>(letter) >= 0x80 && letter != '\xe2');
}

// Whether a path's part ends here, perhaps with a sentence.
bool ends_part(std::string_view said, size_t at) {
  if (letter_at(said, at) == '.') return is_space(letter_at(said, at + 1));
  const char next = letter_at(said, at);
  return is_one_of(next, "/\\<>\xe2") || (separates_words(next) && next != '[');
}

// Windows ignores case, and its paths also come with backslashes, which Python and JSON double.
std::string mask_home(std::string_view said, const std::string& home) {
  const bool is_on_windows = has_drive(home);
  Strings spellings = {home};
  if (is_on_windows) spellings = mapped(Strings{home, with_backslashes(home), replace_all(home, "/", "\\\\")}, lower);
  std::string safe(said);
  for (const auto& spelling : spellings) {
    const std::string searched = is_on_windows ? lower(safe) : safe;
    Rewriter rewriter(safe);
    for (size_t at = searched.find(spelling); !home.empty() && at < safe.size(); at = searched.find(spelling, at + 1)) {
      const Span span{at, at + spelling.size()};
      const bool starts_path = is_on_windows || separates_words(letter_before(safe, at));
      if (starts_path && ends_part(safe, span.end)) rewriter.replace(span, "$HOME");
    }
    safe = rewriter.result();
  }
  return safe;
}

// Windows profiles

// Whether `before` ends in C:\Users or /mnt/c/Users, whose case Windows ignores, or in any other /Users.
bool ends_in_profiles_folder(std::string_view before) {
  const size_t start = start_of_run(before, before.size(), is_alphanumeric);
  const size_t drive_end = start_of_run(before, start, is_slash);
  if (drive_end == start || lower(before.substr(start)) != "users") return false;
  const std::string_view drive = before.substr(0, drive_end);
  const bool is_mounted_drive = drive.substr(0, drive.size() - 1).ends_with("/mnt/");
  return before.ends_with("Users") || drive.ends_with(':') || is_mounted_drive;
}

size_t end_of_profile_word(std::string_view said, size_t at) {
  const auto belongs = [&](size_t index) {
    const char letter = letter_at(said, index);
    if (letter == '\'' || letter == '.') return continues_word(letter_at(said, index + 1));  // O'Brien, j.smith
    return !separates_words(letter) && !is_slash(letter) && !is_one_of(letter, "<>*?");
  };
  while (belongs(at)) ++at;
  return at;
}

// A profile's name may hold spaces. Later words belong to it if the path goes on after them, if they are capitalised,
// or if only one is left.
Span profile_at(std::string_view said, size_t start) {
  constexpr int kMostWords = 5;
  Span profile{start, end_of_profile_word(said, start)};
  size_t end = profile.end;
  for (int words = 2; words <= kMostWords && !profile.empty() && letter_at(said, end) == ' '; ++words) {
    const Span word{end + 1, end_of_profile_word(said, end + 1)};
    if (word.empty() || !continues_word(said[word.start])) break;
    const char next = letter_at(said, word.end);
    const bool is_drive = next == ':' && word.end == word.start + 1;
    if (is_drive) break;
    const bool is_capitalised = end == profile.end && !is_lower(said[word.start]);
    if (is_slash(next) || is_capitalised || (words == 2 && next != ' ')) profile.end = word.end;
    end = word.end;
  }
  return profile;
}

bool is_stand_in(std::string_view profile) {
  const std::string_view word = profile.substr(0, profile.find(' '));
  return word.starts_with('$') || word.starts_with('%') || trim(word, "0123456789") == "someone";
}

// GPUs

bool is_pseudonym(std::string_view word) {
  return word.size() == kUuidPrefix.size() + kUuidDigits && matches_glob("GPU-??00000000000000", word);
}

// Partitions of one card share a UUID, and so a pseudonym.
std::string pseudonym_of_uuid(const Strings& uuids, const std::string& uuid) {
  return pseudonym_of_gpu(static_cast<size_t>(std::ranges::find(uuids, uuid) - uuids.begin()));
}

// The UUIDs of those GPUs, or of all if none is listed.
Strings uuids_of(const Strings& uuids, const std::vector<int>& gpus) {
  if (gpus.empty()) return uuids;
  return mapped(gpus, [&](int gpu) { return std::cmp_less(gpu, uuids.size()) ? uuids[static_cast<size_t>(gpu)] : ""; });
}

// ROCr trims an entry, ignores its case, and wants one match. HIP takes it as it is, and the first match.
std::optional<std::string> uuid_selected_by(const Identity& identity, const std::string& entry, bool is_rocr) {
  const auto is_named = [&](const std::string& uuid) {
    return is_rocr ? lower(uuid).starts_with(lower(trim(entry))) : has_text(uuid, entry);
  };
  const auto& offered = is_rocr ? identity.offered_to_rocr : identity.offered_to_hip;
  Strings named = filtered(uuids_of(identity.gpu_uuids, offered), is_named);
  // A GPU that is not offered is not selected by its pseudonym either, and the report can still say which was meant.
  if (named.empty()) named = filtered(identity.gpu_uuids, is_named);
  if (named.empty()) return std::nullopt;
  const bool is_ambiguous = std::set(named.begin(), named.end()).size() > 1;
  if (is_rocr && is_ambiguous) return std::nullopt;
  return named.front();
}

std::string mask_filter(const Identity& identity, std::string_view variable, std::string_view value) {
  Strings entries = split(value, ',');
  for (std::string& entry : entries) {
    const std::string plain = lower(trim(entry));
    if (!has_text(plain, "gpu-") || plain == "gpu-") continue;
    if (const auto uuid = uuid_selected_by(identity, entry, variable.starts_with("ROCR"))) {
      entry = pseudonym_of_uuid(identity.gpu_uuids, *uuid);
    } else if (!is_pseudonym(entry)) {
      entry = "GPU-unknown";
    }
  }
  return join(entries, ",");
}

// The one UUID that holds these digits, in any case.
std::optional<std::string> uuid_with(const Strings& uuids, std::string_view digits) {
  const Strings holders =
      filtered(uuids, [&](const std::string& uuid) { return has_text(lower(uuid), lower(digits)); });
  if (std::set(holders.begin(), holders.end()).size() != 1) return std::nullopt;
  return holders.front();
}

// Whether digits without the prefix give a GPU away. Few or uniform ones, as in an address, match by chance.
bool is_part_of_uuid(const Strings& uuids, std::string_view digits) {
  if (digits.size() < kUuidDigits / 2 || digits.size() > kUuidDigits) return false;
  if (std::set(digits.begin(), digits.end()).size() < 4) return false;
  return std::ranges::any_of(uuids, [&](const std::string& uuid) { return has_text(lower(uuid), lower(digits)); });
}

// The UUID or part of one whose hex digits are these, with its prefix; or nothing.
Span uuid_around(const Strings& uuids, std::string_view said, Span digits) {
  const size_t count = digits.end - digits.start;
  const size_t start = digits.start - std::min(digits.start, kUuidPrefix.size());
  if (lower(Span{start, digits.start}.in(said)) != "gpu-") {
    return is_part_of_uuid(uuids, digits.in(said)) ? digits : Span{};
  }
  // Other vendors' UUIDs go on, in groups: 8-4-4-4-12.
  constexpr std::string_view kGroups = R"(-????-????-????-????????????)";
  if (count == kUuidDigits / 2 && matches_glob(kGroups, said.substr(digits.end, kGroups.size()))) {
    return {start, end_of_run(said, digits.end, [](char letter) { return is_hex(letter) || letter == '-'; })};
  }
  const bool is_word = is_alphanumeric(letter_at(said, digits.end));  // GPU-accelerated
  const bool is_known_prefix = count >= 4 && !is_word && uuid_with(uuids, Span{start, digits.end}.in(said));
  return count >= kUuidDigits / 2 || is_known_prefix ? Span{start, digits.end} : Span{};
}

}  // namespace

std::string pseudonym_of_gpu(size_t index) { return text("GPU-{:02x}{:014x}", index + 1, 0); }

std::string Redactor::StandIns::of(std::string_view name) {
  const std::string number = given_.empty() ? "" : std::to_string(given_.size() + 1);
  return given_.try_emplace(std::string(name), stem_ + number).first->second;
}

Redactor::Redactor(Identity identity) : identity_(std::move(identity)) {
  identity_.home = without_final_slashes(identity_.home);
  if (!is_absolute(identity_.home) || contains(kSharedFolders, identity_.home)) identity_.home.clear();
  std::erase(identity_.own_names, "");

  if (!identity_.own_names.empty()) add_name(identity_.own_names.front(), Owner::reader);
  for (const std::string& name : identity_.other_people) add_name(name, Owner::stranger);
  for (const std::string& home : identity_.other_homes)
    add_name(file_name(without_final_slashes(home)), Owner::stranger);
  for (const std::string& name : identity_.own_names) add_name(name, Owner::stranger);
  add_name(identity_.host_name, Owner::host);
  add_name(split(identity_.host_name, '.').front(), Owner::host);
  std::ranges::stable_sort(names_, std::greater(), [](const Name& name) { return name.word.size(); });
}

void Redactor::add_name(const std::string& word, Owner owner) {
  if (word.empty() || first_with(names_, &Name::word, word) != nullptr) return;
  names_.push_back({.word = word, .owner = owner, .is_ordinary = is_ordinary_word(word)});
}

std::string Redactor::stand_in_for(const Name& name) const {
  if (name.owner == Owner::reader) return "$USER";
  if (name.owner == Owner::host) return std::string(kHostMask);
  return strangers_.of(name.word);
}

std::string Redactor::mask_setting(std::string_view variable, std::string_view value) const {
  const bool is_filter = variable.ends_with("_VISIBLE_DEVICES") || variable == "GPU_DEVICE_ORDINAL";
  return is_filter ? mask_filter(identity_, variable, value) : mask_addresses(variable, value);
}

std::string Redactor::mask_quoted_settings(std::string_view said) const {
  const auto masked = [&](std::string_view name, std::string_view value) { return mask_setting(name, value); };
  // A Dockerfile may leave out the equals sign, and fish always does.
  std::string safe(said);
  for (const char* lead : {"ENV ", "set -gx ", "set -x "}) safe = replace_values_after(safe, lead, masked);
  const auto is_variable = [](const Assignment& assignment) { return is_upper_case_name(assignment.name); };
  return replace_values(safe, is_variable, [&](const Assignment& assignment, std::string_view value) {
    return mask_setting(assignment.name, value);
  });
}

std::string Redactor::mask_uuids(std::string_view said) const {
  const Strings& uuids = identity_.gpu_uuids;
  const std::vector<Place> places = places_in(said);
  Rewriter rewriter(said);
  for (size_t at = 0; at < said.size();) {
    const Span digits{at, end_of_run(said, at, is_hex)};
    const Span span = digits.empty() ? Span{} : uuid_around(uuids, said, digits);
    at = std::max(digits.end, span.end) + 1;
    const std::string_view word = span.in(said);
    if (word.empty() || (is_pseudonym(word) && !contains(uuids, word))) continue;
    // In a path, two spellings of one UUID are two files.
    const auto uuid = uuid_with(uuids, word);
    const bool is_known = uuid && (places[span.start] == Place::prose || word == *uuid);
    rewriter.replace(span, is_known ? pseudonym_of_uuid(uuids, *uuid) : unknown_gpus_.of(word));
  }
  return rewriter.result();
}

std::string Redactor::mask_windows_profiles(std::string_view said) const {
  Rewriter rewriter(said);
  for (size_t at = said.find_first_of("/\\"); at < said.size(); at = said.find_first_of("/\\", at)) {
    const bool holds_profiles = ends_in_profiles_folder(said.substr(0, at));
    at = end_of_run(said, at, is_slash);
    if (!holds_profiles) continue;
    const Span span = profile_at(said, at);
    const std::string_view profile = span.in(said);
    if (profile.empty() || is_stand_in(profile) || contains(kSharedProfiles, profile)) continue;
    const bool is_readers = !identity_.own_names.empty() && profile == identity_.own_names.front();
    rewriter.replace(span, is_readers ? "$USER" : strangers_.of(profile));
  }
  return rewriter.result();
}

std::string Redactor::mask_names(std::string_view said) const {
  const std::vector<Place> places = places_in(said);
  const auto stands_at = [&](const Name& name, size_t at) {
    if (!said.substr(at).starts_with(name.word)) return false;
    const size_t end = at + name.word.size();
    const char next = letter_at(said, end);
    const bool is_path = places[at] != Place::prose;
    if (continues_word(next) || (name.owner == Owner::host && is_path)) return false;
    // To a shell, $USER_env is another variable, and $USER[1] an element.
    if (name.owner == Owner::reader && (next == '_' || (next == '[' && is_path))) return false;
    if (!name.is_ordinary) return true;
    return places[at] == Place::personal_folder && is_slash(letter_before(said, at)) && ends_part(said, end);
  };
  Rewriter rewriter(said);
  for (size_t at = 0; at < said.size(); at = std::max(at + 1, rewriter.done())) {
    const char before = letter_before(said, at);
    if (places[at] == Place::system || is_alphanumeric(before) || before == '$') continue;
    if (const Name* name = first_where(names_, [&](const Name& known) { return stands_at(known, at); }))
      rewriter.replace({at, at + name->word.size()}, stand_in_for(*name));
  }
  return rewriter.result();
}

std::string Redactor::clean(std::string_view said) const {
  const auto mask_each_kind = [&](std::string_view unsafe) {
    std::string safe = mask_home(unsafe, identity_.home);
    safe = mask_secrets(safe);
    safe = mask_quoted_settings(safe);
    safe = mask_uuids(safe);
    safe = mask_windows_profiles(safe);
    return mask_names(safe);
  };
  return settled(said, mask_each_kind).value_or(std::string(kSecretMask));
}

std::string Redactor::clean_value(const std::string& variable, const std::string& value) const {
  if (is_secret_name(variable) && !value.empty()) return std::string(kSecretMask);
  return clean(mask_setting(variable, value));
}

}  // namespace rocmcheck
