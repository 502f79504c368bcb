#include "os/file_system.h"

#include <algorithm>

#include "base/paths.h"
#include "os/windows/streams.h"

namespace rocmcheck {
namespace {

constexpr size_t kLargestSmallFile = 64 << 20;

Result<Handle> open_on_disk(const std::string& path) {
  auto file = open_file(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (!file) return file;
  BY_HANDLE_FILE_INFORMATION info{};
  if (GetFileType(file->get()) != FILE_TYPE_DISK || GetFileInformationByHandle(file->get(), &info) == 0 ||
      (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
    return failure("{}: not a regular file", path);
  return file;
}

std::string read_exactly(HANDLE file, uint64_t offset, size_t count) {
  std::string bytes(count, '\0');
  for (size_t done = 0; done < count;) {
    OVERLAPPED position{};
    position.Offset = static_cast<DWORD>(offset + done);
    position.OffsetHigh = static_cast<DWORD>((offset + done) >> 32U);
    DWORD got = 0;
    if (ReadFile(file, &bytes[done], static_cast<DWORD>(std::min<size_t>(count - done, 1 << 30)), &got, &position) == 0)
      reject("{}", windows_failure("cannot read", GetLastError()).value().message);
    if (got == 0) reject("the file shrank while it was read");
    done += got;
  }
  return bytes;
}

template <class Attributes>
FileInfo info_from(const Attributes& attributes) {
  const DWORD flags = attributes.dwFileAttributes;
  // On a folder, "read-only" only means that Explorer has settings for it.
  if ((flags & FILE_ATTRIBUTE_DIRECTORY) != 0) return {.type = FileType::folder, .mode = 0777};
  return {.type = FileType::regular,
          .mode = (flags & FILE_ATTRIBUTE_READONLY) != 0 ? 0555U : 0777U,
          .size = (uint64_t{attributes.nFileSizeHigh} << 32U) + attributes.nFileSizeLow};
}

}  // namespace

Result<std::string> read_small_file(const std::string& path) {
  return open_on_disk(path).and_then(
      [&](const Handle& file) { return parsing(path, [&] { return read_to_end(file.get(), kLargestSmallFile); }); });
}

Result<OpenFile> open_regular_file(const std::string& path) {
  const auto file = open_on_disk(path);
  if (!file) return failure(file.error());
  LARGE_INTEGER size{};
  GetFileSizeEx(file->get(), &size);
  return OpenFile{static_cast<uint64_t>(size.QuadPart), [handle = *file](uint64_t offset, size_t count) {
                    return read_exactly(handle.get(), offset, count);
                  }};
}

Result<InputStream> open_as_stream(const std::string& path) { return open_file(path, GENERIC_READ).map(stream_of); }

Result<Strings> list_folder(const std::string& path) {
  WIN32_FIND_DATAW entry{};
  const std::wstring pattern = long_path(path_in(path, "*"));
  HANDLE search = FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr,
                                   FIND_FIRST_EX_LARGE_FETCH);
  if (search == INVALID_HANDLE_VALUE) {
    // The root of an empty drive has not even "." in it.
    const DWORD code = GetLastError();
    if (code == ERROR_FILE_NOT_FOUND && file_info(path).value_or(FileInfo{}).type == FileType::folder) return Strings{};
    return windows_failure(path, code);
  }
  Strings names;
  do {
    const std::string name = narrow(entry.cFileName);
    if (name != "." && name != "..") names.push_back(name);
  } while (FindNextFileW(search, &entry) != 0);
  FindClose(search);
  std::ranges::sort(names);
  return names;
}

Result<FileInfo> file_info(const std::string& path) {
  WIN32_FILE_ATTRIBUTE_DATA attributes{};
  const std::wstring name = long_path(path);
  if (GetFileAttributesExW(name.c_str(), GetFileExInfoStandard, &attributes) == 0)
    return windows_failure(path, GetLastError());
  if ((attributes.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return info_from(attributes);

  // Those were the link's own. The Store's stand-ins for programs cannot be opened at all.
  const auto target = open_file(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (!target && target.error().is_not_found()) return failure(target.error());
  BY_HANDLE_FILE_INFORMATION of_target{};
  if (!target || GetFileInformationByHandle(target->get(), &of_target) == 0) return info_from(attributes);
  return info_from(of_target);
}

// It gives where the link leads in the end. A file of a cloud drive has the mark of a link, and leads to itself.
Result<std::string> link_target(const std::string& path) {
  const DWORD attributes = GetFileAttributesW(long_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0)
    return failure(Error{.system_code = EINVAL});
  std::string target = canonical_path(path);
  if (lower(target) == lower(path_in(canonical_path(parent_of(path)), file_name(path))))
    return failure(Error{.system_code = EINVAL});
  return target;
}

std::string canonical_path(const std::string& path) {
  std::wstring real;
  if (const auto file = open_file(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS))
    real = text_from([&](wchar_t* out, DWORD size) { return GetFinalPathNameByHandleW(file->get(), out, size, 0); });
  return plain_path(real.empty() ? full_path(path) : real);
}

// Windows has no device files, and keeps its permissions in another form.

Result<void> try_opening_device(const std::string& path) { return system_failure(path, ENOENT); }

std::optional<Filesystem> filesystem_of(const std::string& /*path*/) { return std::nullopt; }

std::vector<AclEntry> acl_of(const std::string& /*path*/) { return {}; }

std::optional<std::string> look_up_group(uint32_t /*gid*/) { return std::nullopt; }

}  // namespace rocmcheck
