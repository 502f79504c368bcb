#include "os/file_edits.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>

#include "base/paths.h"
#include "os/helper_program.h"
#include "os/posix/place.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

constexpr int kPlainFile = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

struct stat status_of(const Descriptor& file) {
  struct stat info{};
  fstat(file.get(), &info);
  return info;
}

Result<Descriptor> open_existing(const std::string& path, const Place& place, int access) {
  Descriptor file(openat(place.folder.get(), place.name.c_str(), access | kPlainFile));
  if (!file.is_open()) return system_failure(path, errno);
  const struct stat info = status_of(file);
  if (!S_ISREG(info.st_mode)) return failure("{}: not a regular file", path);
  const bool may_be_planted = info.st_nlink > 1 && info.st_uid != status_of(place.folder).st_uid;
  if (own_uid() == 0 && may_be_planted && is_open_to_others(place.folder))
    return failure("{}: root does not write through a hard link that another user may have made", path);
  return file;
}

Result<std::string> read_to_end(const std::string& path, const Descriptor& file) {
  std::string content;
  std::array<char, 65536> buffer;
  while (const ssize_t size = read(file.get(), buffer.data(), buffer.size())) {
    if (size < 0) return system_failure(path, errno);
    content.append(buffer.data(), static_cast<size_t>(size));
  }
  return content;
}

bool overwrite(const Descriptor& file, const std::string& content) {
  return lseek(file.get(), 0, SEEK_SET) == 0 && write_all(file.get(), content) &&
         ftruncate(file.get(), std::ssize(content)) == 0 && fsync(file.get()) == 0;
}

// What root makes in a user's folder is that user's. The umask must not hide it from a service.
bool fit_to_folder(const Descriptor& made, const Descriptor& folder, mode_t mode) {
  const struct stat around = status_of(folder);
  if (own_uid() == 0 && fchown(made.get(), around.st_uid, around.st_gid) != 0) return false;
  // Some filesystems have no modes.
  fchmod(made.get(), mode);
  return true;
}

Result<void> create_file(const std::string& path, const Place& place, const std::string& content) {
  const Descriptor file(openat(place.folder.get(), place.name.c_str(), O_WRONLY | O_CREAT | O_EXCL | kPlainFile, 0600));
  if (!file.is_open()) return system_failure("cannot create " + path, errno);
  if (fit_to_folder(file, place.folder, 0644) && overwrite(file, content)) return {};
  const int code = errno;
  unlinkat(place.folder.get(), place.name.c_str(), 0);
  return system_failure("cannot write " + path, code);
}

std::string nearest_existing(std::string path) {
  while (access(path.c_str(), F_OK) != 0 && parent_of(path) != path) path = parent_of(path);
  return path;
}

}  // namespace

Result<Content> read_content(const std::string& path) {
  const auto file =
      find_place(path, LastLink::followed).and_then([&](const Place& at) { return open_existing(path, at, O_RDONLY); });
  if (file) return read_to_end(path, *file);
  if (file.error().is_not_found()) return Content();
  return failure(file.error());
}

Result<void> rewrite_file(const std::string& path, const Content& expected, const Content& wanted) {
  if (expected == wanted) return {};
  const auto place = find_place(path, LastLink::followed);
  if (!place) return failure(place.error());
  if (!expected) return create_file(path, *place, wanted.value_or(""));

  const auto file = open_existing(path, *place, O_RDWR);
  if (!file) return failure(file.error());
  // Another user's rocmcheck has another journal, and so another lock.
  if (flock(file->get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return failure("{}: another program has locked it", path);
  const auto found = read_to_end(path, *file);
  if (!found) return failure(found.error());
  if (*found != *expected) return failure("{} has changed in the meantime", path);

  if (!wanted) {
    if (unlinkat(place->folder.get(), place->name.c_str(), 0) == 0) return {};
    return system_failure("cannot remove " + path, errno);
  }
  if (overwrite(*file, *wanted)) return {};
  const int code = errno;
  overwrite(*file, *expected);
  return system_failure("cannot write " + path, code);
}

bool may_write(const std::string& path) { return access(nearest_existing(path).c_str(), W_OK) == 0; }

bool is_own(const std::string& path) {
  struct stat info{};
  return stat(path.c_str(), &info) == 0 && info.st_uid == own_uid();
}

Result<void> add_folder(const std::string& path) {
  const auto place = find_place(path, LastLink::kept);
  if (!place) return failure(place.error());
  if (mkdirat(place->folder.get(), place->name.c_str(), 0700) != 0) {
    if (errno == EEXIST) return {};
    return system_failure("cannot create " + path, errno);
  }
  const Descriptor made(openat(place->folder.get(), place->name.c_str(), O_DIRECTORY | kPlainFile));
  if (made.is_open() && fit_to_folder(made, place->folder, 0755)) return {};
  return system_failure("cannot create " + path, errno);
}

void remove_folder_if_empty(const std::string& path) {
  if (const auto place = find_place(path, LastLink::kept))
    unlinkat(place->folder.get(), place->name.c_str(), AT_REMOVEDIR);
}

bool has_entry(const std::string& path) {
  struct stat info{};
  return lstat(path.c_str(), &info) == 0;
}

Result<void> move_entry(const std::string& from, const std::string& to) {
  const std::string attempt = text("cannot move {} to {}", from, to);
  const auto source = find_place(from, LastLink::kept);
  if (!source) return failure(source.error());
  const auto target = find_place(to, LastLink::kept);
  if (!target) return failure(target.error());
  // NFS has no RENAME_NOREPLACE.
  if (has_entry(to)) return system_failure(attempt, EEXIST);
  if (renameat(source->folder.get(), source->name.c_str(), target->folder.get(), target->name.c_str()) == 0) return {};
  return system_failure(attempt, errno);
}

Result<void> copy_tree(const std::string& from, const std::string& to, Copying how) {
  return run_to_success({"cp", how == Copying::hard_links ? "-al" : "-a", from, to}, Output::kept_for_errors);
}

Result<void> remove_tree(const std::string& path) {
  if (!has_entry(path)) return {};
  const auto place = find_place(path, LastLink::kept);
  if (!place) return failure(place.error());
  std::error_code error;
  std::filesystem::remove_all(text("/proc/self/fd/{}/{}", place->folder.get(), place->name), error);
  return error ? system_failure("cannot remove " + path, error.value()) : Result<void>();
}

bool are_on_one_filesystem(const std::string& first, const std::string& second) {
  const auto mount_of = [](const std::string& path) {
    struct stat info{};
    stat(nearest_existing(path).c_str(), &info);
    return info.st_dev;
  };
  return mount_of(first) == mount_of(second);
}

std::vector<TreeEntry> list_tree(const std::string& path) {
  struct stat info{};
  if (lstat(path.c_str(), &info) != 0) return {};
  if (!S_ISDIR(info.st_mode)) return {{path, static_cast<uint64_t>(info.st_size)}};
  std::vector<TreeEntry> entries;
  std::error_code error;
  for (const auto& inside : std::filesystem::directory_iterator(path, error))
    std::ranges::move(list_tree(inside.path()), std::back_inserter(entries));
  return entries;
}

Result<std::shared_ptr<void>> lock_private_folder(const std::string& path) {
  const auto place = find_place(path, LastLink::followed);
  if (!place) return failure(place.error());
  const Descriptor folder(openat(place->folder.get(), place->name.c_str(), O_DIRECTORY | kPlainFile));
  if (!folder.is_open()) return system_failure(path, errno);
  if (const uid_t owner = status_of(folder).st_uid; owner != own_uid())
    return failure("{} belongs to user {}, and not to this one", path, owner);
  fchmod(folder.get(), 0700);
  // Children inherit it on purpose.
  Descriptor file(openat(folder.get(), "lock", O_RDWR | O_CREAT | O_NOFOLLOW, 0600));
  if (!file.is_open()) return system_failure(path_in(path, "lock"), errno);
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) return system_failure(path_in(path, "lock"), errno);
  const auto release = [](Descriptor* held) {
    flock(held->get(), LOCK_UN);
    delete held;
  };
  return std::shared_ptr<Descriptor>(new Descriptor(std::move(file)), release);
}

}  // namespace rocmcheck
