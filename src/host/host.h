#pragma once

#include <functional>
#include <memory>

#include "base/paths.h"
#include "base/result.h"
#include "formats/bytes.h"
#include "model/inventory.h"
#include "os/file_info.h"

namespace rocmcheck {

class WindowsSystem;

// A read-only view of a machine's files.
class Host {
 public:
  virtual ~Host() = default;

  // Whole small files. Never blocks: a FIFO is an error, and a device gives what it has.
  virtual Result<std::string> read(const std::string& path) const = 0;
  virtual Result<std::shared_ptr<const ByteSource>> open(const std::string& path) const = 0;
  // Sorted names.
  virtual Result<Strings> list(const std::string& path) const = 0;
  // Both follow links on the way; only stat follows one at the end.
  virtual Result<FileInfo> stat(const std::string& path) const = 0;
  virtual Result<std::string> read_link(const std::string& path) const = 0;

  // An image's files have streamed past, and their GPU code was listed then.
  virtual std::optional<Inventory> ready_inventory(const std::string& /*path*/) const { return std::nullopt; }

  // Only a running machine answers these.
  virtual std::optional<Result<void>> open_device(const std::string& /*path*/) const { return std::nullopt; }
  virtual std::optional<Filesystem> filesystem(const std::string& /*path*/) const { return std::nullopt; }
  virtual std::vector<AclEntry> acl(const std::string& /*path*/) const { return {}; }
  // A running machine also asks its directory service, such as LDAP.
  virtual std::optional<std::string> group_name(uint32_t gid) const;
  // Null unless it is a Windows machine, whose names ignore case and whose paths start with a drive.
  virtual const WindowsSystem* windows() const { return nullptr; }

  bool exists(const std::string& path) const { return stat(path).has_value(); }
  bool is_file(const std::string& path) const;
  bool is_folder(const std::string& path) const;
  // Trimmed, and empty if unreadable.
  std::string read_text(const std::string& path) const;
  // Decimal, or hexadecimal after 0x.
  std::optional<uint64_t> read_number(const std::string& path) const;
  // `pattern` may hold * and ? in any part.
  Strings glob(const std::string& pattern) const;
  // The entries of `folder`, which is taken literally, that match `pattern`.
  Strings glob_in(const std::string& folder, const std::string& pattern) const;
  // Without links, dots or doubled slashes. ".." stops at the root. Empty for a loop of links.
  virtual std::string real_path(const std::string& path) const;
  std::vector<uint32_t> groups_of(const std::string& user) const;
  // The rows of a file such as /etc/passwd.
  std::vector<Strings> read_table(const std::string& path) const;
};

// The whole of a file, gunzipped if it is gzip. Throws BadInput, also past `limit` bytes.
std::string read_plain_or_gzipped(const Host& host, const std::string& path, size_t limit);

using LinkReader = std::function<Result<std::string>(const std::string&)>;
// Asks `read_link` only about paths whose parent holds no link.
std::string resolve_links(const std::string& path, const LinkReader& read_link);

// It remembers where links lead, so take a new one for each look at the machine.
std::unique_ptr<Host> live_host();
// Absolute links and ".." stay inside `folder`.
Result<std::unique_ptr<Host>> folder_host(const std::string& folder);
// A zip archive, such as a wheel.
Result<std::unique_ptr<Host>> zip_host(const std::string& archive);

}  // namespace rocmcheck
