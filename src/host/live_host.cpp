#include <mutex>
#include <unordered_map>

#include "host/host.h"
#include "os/file_system.h"
#include "os/windows_system.h"

namespace rocmcheck {
namespace {

class FileSource : public ByteSource {
 public:
  explicit FileSource(OpenFile file) : file_(std::move(file)) {}

  uint64_t size() const override { return file_.size; }

  // The tables of a library are read a few bytes at a time, and a system call for each is most of a passive run.
  std::string read(uint64_t offset, size_t count) const override {
    constexpr uint64_t kPage = 4096;
    constexpr size_t kKeptPages = 16;
    const uint64_t start = offset / kPage * kPage;
    const uint64_t end = std::min(start + kPage, file_.size);
    if (offset + count > end || count == 0) return file_.read(offset, count);
    const std::scoped_lock lock(mutex_);
    if (pages_.size() > kKeptPages) pages_.clear();
    std::string& page = pages_[start];
    if (page.empty()) page = file_.read(start, end - start);
    return page.substr(offset - start, count);
  }

 private:
  OpenFile file_;
  mutable std::mutex mutex_;
  mutable std::map<uint64_t, std::string> pages_;
};

class LiveHost : public Host {
 public:
  Result<std::string> read(const std::string& path) const override { return read_small_file(path); }

  Result<std::shared_ptr<const ByteSource>> open(const std::string& path) const override {
    auto file = open_regular_file(path);
    if (!file) return failure(file.error());
    return std::make_shared<FileSource>(std::move(*file));
  }

  Result<Strings> list(const std::string& path) const override { return list_folder(path); }
  Result<FileInfo> stat(const std::string& path) const override { return file_info(path); }
  // Every path is resolved part by part, so the same few folders are asked about thousands of times.
  Result<std::string> read_link(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    auto known = links_.find(path);
    if (known == links_.end()) known = links_.emplace(path, link_target(path)).first;
    return known->second;
  }
  std::optional<Result<void>> open_device(const std::string& path) const override { return try_opening_device(path); }
  std::optional<Filesystem> filesystem(const std::string& path) const override { return filesystem_of(path); }
  std::vector<AclEntry> acl(const std::string& path) const override { return acl_of(path); }

  std::optional<std::string> group_name(uint32_t gid) const override {
    if (auto name = Host::group_name(gid)) return name;
    return look_up_group(gid);
  }

  const WindowsSystem* windows() const override { return this_windows(); }
  std::string real_path(const std::string& path) const override {
    return windows() != nullptr && !path.empty() ? canonical_path(path) : Host::real_path(path);
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, Result<std::string>> links_;
};

}  // namespace

std::unique_ptr<Host> live_host() { return std::make_unique<LiveHost>(); }

}  // namespace rocmcheck
