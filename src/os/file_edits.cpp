#include "os/file_edits.h"

namespace rocmcheck {

std::string free_name(const std::string& path) {
  std::string name = path;
  for (int number = 2; has_entry(name); ++number) name = text("{}.{}", path, number);
  return name;
}

}  // namespace rocmcheck
