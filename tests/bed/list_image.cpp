// Prints the file tree that rocmcheck makes of an image, to be held against another program's.
#include "image/open_image.h"

namespace rocmcheck {
namespace {

void list(const Host& host, const std::string& folder) {
  for (const auto& name : or_reject(host.list(folder))) {
    const std::string path = path_in(folder, name);
    if (const auto target = host.read_link(path)) {
      std::puts(text("{} link {}", path, *target).c_str());
      continue;
    }
    const FileInfo info = or_reject(host.stat(path));
    std::puts((info.type == FileType::folder ? path + " folder" : text("{} file {} {:o}", path, info.size, info.mode))
                  .c_str());
    if (info.type == FileType::folder) list(host, path);
  }
}

}  // namespace
}  // namespace rocmcheck

// NOLINTNEXTLINE(bugprone-exception-escape): the test sees the abort.
int main(int /*count*/, char** arguments) {
  rocmcheck::list(*rocmcheck::or_reject(rocmcheck::open_image(arguments[1], {}, {})).files, "/");
}
