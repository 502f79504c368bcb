#include "workloads/watcher/watch_folder.h"

#include "base/embedded.h"
#include "base/json_codec.h"
#include "base/paths.h"
#include "catalog/operator_traits.h"
#include "os/file_system.h"
#include "os/windows_system.h"

namespace rocmcheck {
namespace {

struct JournalLine {
  std::optional<Measurement> measured;
  std::optional<Measurement> nan;
  ROCMCHECK_FIELDS(measured, nan)
};

struct ProcessCounts {
  uint64_t calls = 0;
  uint64_t judged = 0;
  std::map<std::string, uint64_t> unjudged;  // By a reason, a tab and an operator.
  bool scales_gradients = false;
  bool ended_early = false;
  ROCMCHECK_FIELDS(calls, judged, unjudged, scales_gradients, ended_early)
};

// A process that is killed can leave half a line.
template <class T>
T decoded_or_blank(const std::string& written) {
  return parsing("", [&] { return decode<T>(parse_json(written)); }).value_or(T{});
}

void add_counts(const ProcessCounts& counts, Watch& watch) {
  ++watch.processes;
  watch.calls += counts.calls;
  watch.judged += counts.judged;
  watch.scales_gradients = watch.scales_gradients || counts.scales_gradients;
  watch.ended_early = watch.ended_early || counts.ended_early;
  for (const auto& [key, calls] : counts.unjudged) {
    const Strings parts = split(key, '\t');
    UnjudgedCalls* entry = first_with(watch.unjudged, &UnjudgedCalls::reason, parts.front());
    if (entry == nullptr) entry = &watch.unjudged.emplace_back(UnjudgedCalls{parts.front()});
    entry->calls += calls;
    add_once(entry->operators, parts.back());
  }
}

}  // namespace

WatchFolder::WatchFolder(WatchSettings settings) {
  constexpr std::string_view kSource = "src/workloads/watcher/";
  if (path().empty()) reject("there is no temporary folder to put the watcher in");
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with(kSource)) continue;
    const std::string copy = path_in(path(), file.path.substr(kSource.size()));
    or_reject(make_folders(parent_of(copy)).and_then([&] { return write_atomically(copy, file.content); }));
  }
  settings.traits = all_traits();
  or_reject(write_atomically(path_in(path(), "settings.json"), dump_json(encode(settings))));
}

Environment WatchFolder::leading_to_watcher(Environment environment) const {
  std::string& folders = environment["PYTHONPATH"];
  const char* separator = this_windows() != nullptr ? ";" : ":";
  folders = folders.empty() ? path() : path() + separator + folders;
  return environment;
}

Strings WatchFolder::files_ending(std::string_view ending) const {
  const Strings names =
      filtered(list_folder(path()).value_or(Strings{}), [&](const auto& name) { return name.ends_with(ending); });
  return mapped(names, [&](const std::string& name) { return path_in(path(), name); });
}

std::vector<Measurement> WatchFolder::take_measurements() {
  std::vector<Measurement> measurements;
  for (const auto& file : files_ending(".lines")) {
    size_t& done = read_bytes_[file];
    const auto read_rest = [&] {
      const OpenFile opened = or_reject(open_regular_file(file));
      return opened.read(done, std::max<size_t>(opened.size, done) - done);
    };
    std::string rest = parsing(file, read_rest).value_or("");
    rest.erase(rest.rfind('\n') + 1);
    done += rest.size();
    for (const auto& written : lines(rest)) {
      const auto line = decoded_or_blank<JournalLine>(written);
      if (line.measured) measurements.push_back(*line.measured);
      if (line.nan) nans_.push_back({line.nan->site(), line.nan->origin, line.nan->why});
    }
  }
  return measurements;
}

Watch WatchFolder::totals() const {
  Watch watch{.nans = nans_};
  for (const auto& file : files_ending(".counts"))
    add_counts(decoded_or_blank<ProcessCounts>(read_small_file(file).value_or("")), watch);
  std::ranges::stable_sort(watch.unjudged, std::greater(), &UnjudgedCalls::calls);
  for (const auto& file : files_ending(".failure"))
    add_once(watch.failures, shortened(read_small_file(file).value_or(""), 300));
  return watch;
}

std::vector<Measurement> WatchFolder::left_in_flight() const {
  std::vector<Measurement> calls;
  for (const auto& file : files_ending(".running")) {
    const std::string content = read_small_file(file).value_or("");
    const std::string running = content.substr(0, content.find('\0'));
    if (running.starts_with('{')) {
      calls.push_back(decoded_or_blank<Measurement>(running));
    } else if (const OperatorName name(running); !running.empty()) {
      calls.push_back({.operator_ = name, .label = name.without_prefix()});
    }
  }
  return calls;
}

}  // namespace rocmcheck
