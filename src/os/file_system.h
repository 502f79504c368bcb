#pragma once

#include <functional>

#include "base/result.h"
#include "os/file_info.h"
#include "os/input_stream.h"

// Reading this machine's files, without ever waiting for a FIFO. Other code reaches these through a Host.
namespace rocmcheck {

struct OpenFile {
  uint64_t size = 0;
  // Gives exactly `count` bytes, or throws BadInput. Several threads may call it.
  std::function<std::string(uint64_t offset, size_t count)> read;
};

// A device gives what it has.
Result<std::string> read_small_file(const std::string& path);
Result<OpenFile> open_regular_file(const std::string& path);
// The one exception: it waits for a FIFO, as a file that the user names may be one.
Result<InputStream> open_as_stream(const std::string& path);
// Sorted names.
Result<Strings> list_folder(const std::string& path);
Result<FileInfo> file_info(const std::string& path);
Result<std::string> link_target(const std::string& path);
// Absolute, without links, and in the case that the disk has.
std::string canonical_path(const std::string& path);
// For reading and writing. It is closed again at once.
Result<void> try_opening_device(const std::string& path);
std::optional<Filesystem> filesystem_of(const std::string& path);
// The entries for named users and groups.
std::vector<AclEntry> acl_of(const std::string& path);
// Also asks the directory service, such as LDAP.
std::optional<std::string> look_up_group(uint32_t gid);

}  // namespace rocmcheck
