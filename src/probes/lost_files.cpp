#include "probes/lost_files.h"

namespace rocmcheck {

Strings recorded_but_gone(const Host& host, const std::string& site, const std::string& distributions,
                          const Strings& patterns) {
  const Strings lost = filtered(patterns, [&](const auto& pattern) { return host.glob_in(site, pattern).empty(); });
  Strings paths;
  // The installer's list is long, so it is only read once something is amiss.
  if (lost.empty()) return paths;
  for (const auto& record : host.glob_in(site, distributions + "-*.dist-info/RECORD")) {
    for (const auto& line : lines(host.read_text(record))) {
      const std::string listed = line.substr(0, line.find(','));
      if (matches_any(lost, listed)) add_once(paths, path_in(site, listed));
    }
  }
  return paths;
}

}  // namespace rocmcheck
