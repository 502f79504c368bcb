#include "probes/text_files.h"

#include "base/lists.h"

namespace rocmcheck {

Environment parse_pairs(std::string_view content, char separator) {
  Environment pairs;
  for (const std::string_view line : lines(content)) {
    const size_t at = line.find(separator);
    if (at != std::string_view::npos) pairs[trim(line.substr(0, at))] = trim(line.substr(at + 1), " \t\r\"'");
  }
  return pairs;
}

std::vector<SourceLine> matching_lines(const Host& host, const Strings& paths,
                                       const std::function<bool(const std::string&)>& test) {
  std::vector<SourceLine> found;
  for (const auto& path : paths) {
    int number = 0;
    for (const auto& raw : split(host.read(path).value_or(""), '\n')) {
      ++number;
      const std::string line = trim(raw);
      if (!line.starts_with('#') && test(line)) found.push_back({path, number, line});
    }
  }
  return found;
}

Strings glob_all(const Host& host, const Strings& patterns) {
  Strings paths;
  for (const auto& pattern : patterns) append(paths, host.glob(pattern));
  return paths;
}

std::string debian_package_version(const Host& host, const std::string& package) {
  const std::string status = "\n" + host.read("/var/lib/dpkg/status").value_or("");
  const size_t start = status.find(text("\nPackage: {}\n", package));
  if (start == std::string::npos) return {};
  const Environment fields =
      parse_pairs(std::string_view(status).substr(start, status.find("\n\n", start) - start), ':');
  const std::string version = value_or_empty(fields, "Version");
  return value_or_empty(fields, "Status").ends_with(" installed") ? version.substr(version.find(':') + 1) : "";
}

}  // namespace rocmcheck
