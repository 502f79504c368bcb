#include "report/formats.h"

#include "report/saved_files.h"

namespace rocmcheck {

const std::vector<Format>& formats() {
  static const std::vector<Format> all = {{"terminal", ".txt", nullptr},
                                          {"json", ".json", report_json},
                                          {"html", ".html", render_html},
                                          {"markdown", ".md", render_markdown},
                                          {"junit", ".xml", render_junit},
                                          {"sarif", ".sarif", render_sarif},
                                          {"prometheus", ".prom", render_prometheus}};
  return all;
}

}  // namespace rocmcheck
