#include "os/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/magic.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include <array>
#include <climits>
#include <filesystem>
#include <memory>

#include "base/lists.h"
#include "os/posix/descriptor.h"

namespace rocmcheck {
namespace {

constexpr size_t kLargestSmallFile = 64 << 20;

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::folder;
  return S_ISCHR(mode) ? FileType::device : FileType::other;
}

std::string network_type(uint32_t magic) {
  constexpr std::array<std::pair<uint32_t, const char*>, 7> kTypes{{{NFS_SUPER_MAGIC, "NFS"},
                                                                    {0xff534d42, "SMB"},
                                                                    {0xfe534d42, "SMB"},
                                                                    {0x0bd00bd0, "Lustre"},
                                                                    {0x47504653, "GPFS"},
                                                                    {0x19830326, "BeeGFS"},
                                                                    {0x00c36400, "Ceph"}}};
  const auto* type = first_where(kTypes, [&](const auto& entry) { return entry.first == magic; });
  return type == nullptr ? "" : type->second;
}

std::string read_exactly(const Descriptor& file, uint64_t offset, size_t count) {
  std::string bytes(count, '\0');
  for (size_t done = 0; done < count;) {
    const ssize_t got = pread(file.get(), &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (got <= 0) reject("{}", got == 0 ? "the file shrank while it was read" : system_message(errno));
    done += static_cast<size_t>(got);
  }
  return bytes;
}

Descriptor open_without_blocking(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

}  // namespace

Result<std::string> read_small_file(const std::string& path) {
  const Descriptor file = open_without_blocking(path);
  struct stat info{};
  if (!file.is_open() || fstat(file.get(), &info) != 0) return system_failure(path, errno);
  if (type_of(info.st_mode) == FileType::other) return failure("{}: not a regular file", path);
  std::string content;
  std::array<char, 16384> buffer;
  while (content.size() <= kLargestSmallFile) {
    const ssize_t got = ::read(file.get(), buffer.data(), buffer.size());
    if (got == 0 || (got < 0 && errno == EAGAIN)) return content;
    // /dev/kmsg gives EPIPE once when records were overwritten.
    if (got < 0 && errno != EPIPE) return system_failure(path, errno);
    if (got > 0) content.append(buffer.data(), static_cast<size_t>(got));
  }
  return failure("{}: larger than {}", path, byte_size(kLargestSmallFile));
}

Result<OpenFile> open_regular_file(const std::string& path) {
  Descriptor file = open_without_blocking(path);
  struct stat info{};
  if (!file.is_open() || fstat(file.get(), &info) != 0) return system_failure(path, errno);
  if (!S_ISREG(info.st_mode)) return failure("{}: not a regular file", path);
  const auto shared = std::make_shared<Descriptor>(std::move(file));
  return OpenFile{static_cast<uint64_t>(info.st_size),
                  [shared](uint64_t offset, size_t count) { return read_exactly(*shared, offset, count); }};
}

Result<InputStream> open_as_stream(const std::string& path) {
  const auto file = std::make_shared<Descriptor>(::open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC));
  if (!file->is_open()) return system_failure(path, errno);
  return [file](char* data, size_t size) { return read_some(file->get(), data, size); };
}

Result<Strings> list_folder(const std::string& path) {
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return system_failure(path, errno);
  Strings names;
  while (const dirent* entry = readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  closedir(folder);
  std::ranges::sort(names);
  return names;
}

Result<FileInfo> file_info(const std::string& path) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0) return system_failure(path, errno);
  return FileInfo{type_of(info.st_mode), info.st_mode & 07777U, info.st_uid, info.st_gid,
                  static_cast<uint64_t>(info.st_size)};
}

Result<std::string> link_target(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = readlink(path.c_str(), target.data(), target.size());
  // Most paths asked about are no links, so this error is kept cheap.
  if (size < 0) return failure(Error{.system_code = errno});
  return std::string(target.data(), static_cast<size_t>(size));
}

std::string canonical_path(const std::string& path) {
  std::error_code error;
  return std::filesystem::weakly_canonical(path, error);
}

Result<void> try_opening_device(const std::string& path) {
  const Descriptor device(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  return device.is_open() ? Result<void>() : system_failure(path, errno);
}

std::optional<Filesystem> filesystem_of(const std::string& path) {
  struct statfs info{};
  if (statfs(path.c_str(), &info) != 0) return std::nullopt;
  return Filesystem{info.f_blocks * static_cast<uint64_t>(info.f_bsize), (info.f_flags & ST_RDONLY) != 0,
                    network_type(static_cast<uint32_t>(info.f_type))};
}

std::vector<AclEntry> acl_of(const std::string& path) {
  struct {
    posix_acl_xattr_header header;
    std::array<posix_acl_xattr_entry, 256> entries;
  } raw{};
  if (getxattr(path.c_str(), "system.posix_acl_access", &raw, sizeof raw) < 0) return {};
  const auto* mask = first_with(raw.entries, &posix_acl_xattr_entry::e_tag, ACL_MASK);
  constexpr int kBoth = ACL_READ | ACL_WRITE;
  std::vector<AclEntry> named;
  for (const auto& entry : raw.entries) {
    const bool allowed = (entry.e_perm & (mask == nullptr ? kBoth : mask->e_perm) & kBoth) == kBoth;
    if (entry.e_tag == ACL_USER || entry.e_tag == ACL_GROUP)
      named.push_back({entry.e_tag == ACL_GROUP, entry.e_id, allowed});
  }
  return named;
}

std::optional<std::string> look_up_group(uint32_t gid) {
  const group* entry = getgrgid(gid);
  return entry == nullptr ? std::nullopt : std::optional<std::string>(entry->gr_name);
}

}  // namespace rocmcheck
