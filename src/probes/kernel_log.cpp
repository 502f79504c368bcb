#include "probes/kernel_log.h"

#include "base/lists.h"
#include "catalog/patterns.h"

namespace rocmcheck {
namespace {

constexpr size_t kKeptOfEachKind = 3;

// /dev/kmsg puts "priority,sequence,time,flags;" before each message.
std::string message_of(const std::string& record) {
  const size_t semicolon = record.find(';');
  const bool has_prefix = semicolon != std::string::npos && semicolon < record.find(' ');
  return has_prefix ? record.substr(semicolon + 1) : record;
}

void keep(std::vector<LogLine>& kept, const std::string& kind, const std::string& message) {
  if (std::cmp_less(std::ranges::count(kept, kind, &LogLine::pattern), kKeptOfEachKind))
    kept.push_back({kind, message});
}

std::optional<Strings> read_records(const Host& host, const std::string& path) {
  const auto log = host.read(path);
  if (!log) return std::nullopt;
  // The indented lines of /dev/kmsg only name a record's device.
  return filtered(lines(*log), [](const std::string& line) { return !line.starts_with(' '); });
}

}  // namespace

std::optional<Strings> read_kernel_log(const Host& host) {
  if (host.windows() != nullptr) return std::nullopt;
  return read_records(host, "/dev/kmsg");
}

std::optional<Strings> read_boot_log(const Host& host) { return read_records(host, "/var/log/dmesg"); }

void keep_if_known(const std::string& message, std::vector<LogLine>& kept) {
  if (const LogPattern* pattern = match_log_line(message)) keep(kept, pattern->id, message);
}

std::vector<LogLine> known_lines(const Strings& records) {
  std::vector<LogLine> kept;
  for (const auto& record : records) keep_if_known(message_of(record), kept);
  return kept;
}

std::vector<LogLine> lines_since(const Strings& before, const Strings& now) {
  // Records are numbered, so each is unique. Where the last one is gone, the ring has gone round.
  const auto last_seen = before.empty() ? std::nullopt : position_of(now, before.back());
  const Strings added(now.begin() + static_cast<ptrdiff_t>(last_seen ? *last_seen + 1 : 0), now.end());
  std::vector<LogLine> kept = known_lines(added);
  for (const auto& record : added) {
    const std::string message = message_of(record);
    if (matches_any({"amdgpu*", "kfd*", "[drm*"}, message) && match_log_line(message) == nullptr)
      keep(kept, "", message);
  }
  return kept;
}

}  // namespace rocmcheck
