#include "host/host.h"

namespace rocmcheck {
namespace {

class FolderHost : public Host {
 public:
  explicit FolderHost(std::string folder) : folder_(std::move(folder)) {}

  Result<std::string> read(const std::string& path) const override {
    // A device node in the tree would reach this machine's hardware.
    if (const auto info = stat(path); info && info->type != FileType::regular) {
      return failure("{}: not a regular file", path);
    }
    return inside(path, &Host::read);
  }
  Result<std::shared_ptr<const ByteSource>> open(const std::string& path) const override {
    return inside(path, &Host::open);
  }
  Result<Strings> list(const std::string& path) const override { return inside(path, &Host::list); }
  Result<FileInfo> stat(const std::string& path) const override { return inside(path, &Host::stat); }

  Result<std::string> read_link(const std::string& path) const override {
    const std::string parent = resolved(parent_of(path));
    if (parent.empty()) return system_failure(path, ELOOP);
    return link_at(path_in(parent, file_name(path)));
  }

  std::vector<AclEntry> acl(const std::string& path) const override { return machine_->acl(folder_ + resolved(path)); }

 private:
  Result<std::string> link_at(const std::string& path_with_real_parent) const {
    return machine_->read_link(folder_ + path_with_real_parent);
  }

  std::string resolved(const std::string& path) const {
    return resolve_links(path, [this](const std::string& step) { return link_at(step); });
  }

  template <class T>
  Result<T> inside(const std::string& path, Result<T> (Host::*call)(const std::string&) const) const {
    const std::string real = resolved(path);
    if (real.empty()) return system_failure(path, ELOOP);
    auto result = ((*machine_).*call)(folder_ + real);
    if (!result && result.error().system_code != 0) return system_failure(path, result.error().system_code);
    return result;
  }

  std::string folder_;
  std::unique_ptr<Host> machine_ = live_host();
};

}  // namespace

Result<std::unique_ptr<Host>> folder_host(const std::string& folder) {
  if (const auto names = live_host()->list(folder); !names) return failure(names.error());
  return std::make_unique<FolderHost>(folder);
}

}  // namespace rocmcheck
