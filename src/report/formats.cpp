#include "report/formats.h"

#include "report/saved_files.h"

namespace rocmcheck {

const std::vector<Format>& formats() {
  static const std::vector<Format> all = {{"terminal", ".txt", nullptr}, {"json", ".json", report_json}};
  return all;
}

}  // namespace rocmcheck
