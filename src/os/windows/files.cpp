#include "os/files.h"

#include <atomic>

#include "base/paths.h"
#include "os/console.h"
#include "os/file_edits.h"
#include "os/file_system.h"
#include "os/windows/streams.h"

namespace rocmcheck {
namespace {

// Such as NUL or a named pipe.
bool is_device(const std::string& path) { return full_path(path).starts_with(LR"(\\.\)"); }

Result<void> as_writing(const std::string& path, const Result<void>& done) {
  if (done) return done;
  const std::string& message = done.error().message;
  const size_t reason = message.find("[WinError");
  return failure("cannot write {}: {}", path, reason == std::string::npos ? message : message.substr(reason));
}

Result<void> write_in_place(const std::string& path, std::string_view content, DWORD disposition) {
  const auto file = open_file(path, GENERIC_WRITE, disposition);
  if (!file) return failure(file.error());
  const bool is_written = is_device(path) ? write_all(file->get(), content) : overwrite(file->get(), content);
  return is_written ? Result<void>() : windows_failure(path, GetLastError());
}

std::string unused_name() {
  static std::atomic<int> count;
  return text(".rocmcheck-{:x}-{:x}-{}", GetCurrentProcessId(), GetTickCount64(), count++);
}

Result<void> replace_file(const std::string& path, std::string_view content) {
  const std::string draft = path_in(parent_of(path), unused_name());
  Result<void> done = write_in_place(draft, content, CREATE_NEW);
  constexpr DWORD kHow = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  const std::wstring from = long_path(draft);
  const std::wstring to = long_path(path);
  if (done && MoveFileExW(from.c_str(), to.c_str(), kHow) == 0) done = windows_failure(path, GetLastError());
  if (!done) DeleteFileW(from.c_str());
  return done;
}

}  // namespace

Result<void> check_writable(const std::string& path) {
  if (path == "-" || is_device(path)) return {};
  const std::string real = canonical_path(path);
  const auto file = has_entry(real) ? open_file(real, GENERIC_WRITE)
                                    : open_file(real, GENERIC_WRITE | DELETE, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE);
  return as_writing(path, file.map([](const Handle&) {}));
}

Result<void> write_atomically(const std::string& path, std::string_view content) {
  if (path == "-") return write_standard_output(content);
  if (is_device(path)) return as_writing(path, write_in_place(path, content, OPEN_EXISTING));
  const std::string real = canonical_path(path);
  const auto replaced = replace_file(real, content);
  // A file that another program has open cannot be replaced. After a full disk, writing in place would destroy it.
  const bool is_held =
      !replaced && (replaced.error().system_code == EACCES || replaced.error().system_code == EWOULDBLOCK);
  return as_writing(path, is_held && has_entry(real) ? write_in_place(real, content, OPEN_EXISTING) : replaced);
}

Result<void> make_folders(const std::string& path) {
  const std::string full = plain_path(full_path(path));
  if (file_info(full).value_or(FileInfo{}).type == FileType::folder) return {};
  if (parent_of(full) == full) return system_failure("cannot create " + path, ENOENT);
  return make_folders(parent_of(full)).and_then([&] { return add_folder(full); });
}

Result<void> replace_folder(const std::string& from, const std::string& to) {
  return remove_tree(to).and_then([&] { return move_entry(from, to); });
}

TemporaryFolder::TemporaryFolder(const std::string& parent) {
  const std::string usual = plain_path(text_from([](wchar_t* out, DWORD size) { return GetTempPathW(size, out); }));
  path_ = path_in(parent.empty() ? usual : parent, unused_name());
  if (CreateDirectoryW(long_path(path_).c_str(), nullptr) == 0) path_.clear();
}

TemporaryFolder::~TemporaryFolder() {
  if (!path_.empty()) (void)remove_tree(path_);
}

Result<void> TemporaryFolder::give_to(const Credentials& /*user*/) const {
  return failure("cannot give {} to another user on Windows", path_);
}

}  // namespace rocmcheck
