#include "os/file_edits.h"

#include "base/lists.h"
#include "base/paths.h"
#include "os/file_system.h"
#include "os/windows/streams.h"

namespace rocmcheck {
namespace {

DWORD attributes_of(const std::string& path) { return GetFileAttributesW(long_path(path).c_str()); }

// A junction is not one: what it leads to belongs to somebody else.
bool is_real_folder(const std::string& path) {
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileW(long_path(path).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return false;
  FindClose(search);
  const bool is_link =
      (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(entry.dwReserved0) != 0;
  return (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 && !is_link && !link_target(path);
}

std::string nearest_existing(std::string path) {
  while (!has_entry(path) && parent_of(path) != path) path = parent_of(path);
  return path;
}

// Nobody else can open it for as long as the result lasts.
Result<Handle> open_alone(const std::string& path, DWORD disposition) {
  const std::wstring name = long_path(path);
  HANDLE file = CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, disposition, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) return windows_failure(path, GetLastError());
  return owned(file);
}

Result<void> remove_entry(const std::string& path) {
  const std::wstring name = long_path(path);
  const DWORD attributes = attributes_of(path);
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL);
  const bool is_folder = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  if ((is_folder ? RemoveDirectoryW(name.c_str()) : DeleteFileW(name.c_str())) != 0) return {};
  const DWORD code = GetLastError();
  return windows_failure("cannot remove " + path, code);
}

Result<void> create_file(const std::string& path, const std::string& content) {
  auto file = open_alone(path, CREATE_NEW);
  if (!file) return failure(file.error());
  if (overwrite(file->get(), content)) return {};
  const DWORD code = GetLastError();
  file->reset();
  (void)remove_entry(path);
  return windows_failure("cannot write " + path, code);
}

}  // namespace

Result<Content> read_content(const std::string& path) {
  const auto content = read_small_file(path);
  if (content) return Content(*content);
  if (content.error().is_not_found()) return Content();
  return failure(content.error());
}

Result<void> rewrite_file(const std::string& path, const Content& expected, const Content& wanted) {
  if (expected == wanted) return {};
  if (!expected) return create_file(path, wanted.value_or(""));
  auto file = open_alone(path, OPEN_EXISTING);
  if (!file) return failure(file.error());
  const auto found = parsing(path, [&] { return read_to_end(file->get(), expected->size()); });
  if (found != *expected) return failure("{} has changed in the meantime", path);
  if (!wanted) {
    file->reset();
    return remove_entry(path);
  }
  if (overwrite(file->get(), *wanted)) return {};
  const DWORD code = GetLastError();
  overwrite(file->get(), *expected);
  return windows_failure("cannot write " + path, code);
}

// On a folder, that right is the one to add a file.
bool may_write(const std::string& path) {
  return open_file(nearest_existing(path), FILE_WRITE_DATA, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS).has_value();
}

bool is_own(const std::string& path) { return has_entry(path) && may_write(path); }

Result<void> add_folder(const std::string& path) {
  const std::wstring name = long_path(path);
  if (CreateDirectoryW(name.c_str(), nullptr) != 0) return {};
  const DWORD code = GetLastError();
  if (code == ERROR_ALREADY_EXISTS) return {};
  return windows_failure("cannot create " + path, code);
}

void remove_folder_if_empty(const std::string& path) {
  if (is_real_folder(path)) RemoveDirectoryW(long_path(path).c_str());
}

bool has_entry(const std::string& path) { return attributes_of(path) != INVALID_FILE_ATTRIBUTES; }

Result<void> move_entry(const std::string& from, const std::string& to) {
  const std::wstring source = long_path(from);
  const std::wstring target = long_path(to);
  if (MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_WRITE_THROUGH) != 0) return {};
  const DWORD code = GetLastError();
  const bool may_be_in_use = code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION;
  return windows_failure(
      text("cannot move {} to {}{}", from, to, may_be_in_use ? "; close the programs that use it" : ""), code);
}

Result<void> copy_tree(const std::string& from, const std::string& to, Copying how) {
  if (is_real_folder(from)) {
    const auto names = list_folder(from);
    Result<void> done = names ? add_folder(to) : failure(names.error());
    for (const auto& name : names.value_or(Strings{})) {
      if (done) done = copy_tree(path_in(from, name), path_in(to, name), how);
    }
    return done;
  }
  const std::wstring source = long_path(from);
  const std::wstring target = long_path(to);
  // exFAT has no hard links.
  if (how == Copying::hard_links && CreateHardLinkW(target.c_str(), source.c_str(), nullptr) != 0) return {};
  if (CopyFileW(source.c_str(), target.c_str(), TRUE) != 0) return {};
  const DWORD code = GetLastError();
  return windows_failure("cannot copy " + from, code);
}

Result<void> remove_tree(const std::string& path) {
  if (!has_entry(path)) return {};
  for (const auto& name : is_real_folder(path) ? list_folder(path).value_or(Strings{}) : Strings{}) {
    if (auto removed = remove_tree(path_in(path, name)); !removed) return removed;
  }
  return remove_entry(path);
}

bool are_on_one_filesystem(const std::string& first, const std::string& second) {
  const auto volume_of = [](const std::string& path) {
    BY_HANDLE_FILE_INFORMATION info{};
    if (const auto file = open_file(nearest_existing(path), 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS))
      GetFileInformationByHandle(file->get(), &info);
    return info.dwVolumeSerialNumber;
  };
  return volume_of(first) == volume_of(second);
}

std::vector<TreeEntry> list_tree(const std::string& path) {
  if (!has_entry(path)) return {};
  if (!is_real_folder(path)) return {{path, file_info(path).value_or(FileInfo{}).size}};
  std::vector<TreeEntry> entries;
  for (const auto& name : list_folder(path).value_or(Strings{})) append(entries, list_tree(path_in(path, name)));
  return entries;
}

// A profile is closed to others as it is, and children end with this process.
Result<std::shared_ptr<void>> lock_private_folder(const std::string& path) {
  return open_alone(path_in(path, "lock"), OPEN_ALWAYS);
}

}  // namespace rocmcheck
