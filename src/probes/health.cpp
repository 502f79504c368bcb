#include "probes/health.h"

#include "base/lists.h"
#include "formats/gpu_metrics.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

// hwmon counts in thousandths or millionths, and gives 0 for what the card does not have.
std::optional<double> positive_reading(const Host& host, const std::string& path, double units) {
  const uint64_t value = host.read_number(path).value_or(0);
  if (value == 0) return std::nullopt;
  return static_cast<double>(value) / units;
}

std::optional<Temperature> read_temperature(const Host& host, const std::string& monitor, Sensor sensor) {
  const std::string stem = text("{}/temp{}", monitor, static_cast<int>(sensor) + 1);
  const auto celsius = positive_reading(host, stem + "_input", 1e3);
  if (!celsius) return std::nullopt;
  return Temperature{sensor, stem + "_input", *celsius, positive_reading(host, stem + "_crit", 1e3),
                     positive_reading(host, stem + "_emergency", 1e3)};
}

// Lines such as "0x00012345 : 0x00001000 : R".
std::optional<BadPages> read_bad_pages(const Host& host, const std::string& device) {
  const auto listed = host.read(device + "/ras/gpu_vram_bad_pages");
  if (!listed) return std::nullopt;
  BadPages pages;
  for (const auto& word : tokens(*listed, " :\r\n")) {
    if (word == "R") ++pages.retired;
    if (word == "P") ++pages.pending;
    if (word == "F") ++pages.unretirable;
  }
  return pages;
}

std::optional<uint64_t> read_aer_total(const Host& host, const std::string& path) {
  for (const auto& [name, count] : parse_pairs(host.read_text(path), ' ')) {
    if (name.starts_with("TOTAL_ERR_")) return parse_number<uint64_t>(count);
  }
  return std::nullopt;
}

// Each end of a link counts what it receives, so the card's own bridges and the port above them matter too.
std::vector<AerCount> read_aer(const Host& host, const std::string& device) {
  std::vector<AerCount> counts;
  for (std::string path = host.real_path(device); host.exists(path + "/vendor"); path = parent_of(path)) {
    const auto correctable = read_aer_total(host, path + "/aer_dev_correctable");
    const auto nonfatal = read_aer_total(host, path + "/aer_dev_nonfatal");
    const auto fatal = read_aer_total(host, path + "/aer_dev_fatal");
    if (correctable || nonfatal || fatal)
      counts.push_back({path, correctable.value_or(0), nonfatal.value_or(0), fatal.value_or(0)});
    if (path == parent_of(path)) break;
  }
  return counts;
}

// One number for each member of the hive.
std::optional<uint64_t> count_xgmi_links(const Host& host, const std::string& device) {
  std::optional<uint64_t> links;
  for (const auto& word : tokens(host.read_text(device + "/xgmi_num_links")))
    links = links.value_or(0) + parse_number<uint8_t>(word, 16).value_or(0);
  return links;
}

GpuMetrics read_metrics(const Host& host, const std::string& device) {
  auto content = host.read(device + "/gpu_metrics");
  if (!content) return {};
  return parsing("gpu_metrics", [&] { return parse_gpu_metrics(std::move(*content)); }).value_or(GpuMetrics{});
}

}  // namespace

bool is_asleep(const Host& host, const std::string& device) {
  return host.read_text(device + "/power/runtime_status").starts_with("suspend");
}

Sensors read_sensors(const Host& host, const std::string& device) {
  Sensors sensors;
  for (const auto& monitor : host.glob_in(device, "hwmon/hwmon*")) {
    for (const Sensor sensor : {Sensor::edge, Sensor::junction, Sensor::memory}) {
      if (const auto temperature = read_temperature(host, monitor, sensor))
        sensors.temperatures.push_back(*temperature);
    }
    sensors.watts = positive_reading(host, monitor + "/power1_average", 1e6);
    if (!sensors.watts) sensors.watts = positive_reading(host, monitor + "/power1_input", 1e6);
    sensors.megahertz = positive_reading(host, monitor + "/freq1_input", 1e6);
  }
  return sensors;
}

ErrorCounters read_error_counters(const Host& host, const std::string& device) {
  ErrorCounters counters{.bad_pages = read_bad_pages(host, device)};
  for (const auto& file : host.list(device + "/ras").value_or(Strings{})) {
    if (!matches_any({"*_err_count", "aca_*"}, file)) continue;
    const auto counts = parse_pairs(host.read_text(text("{}/ras/{}", device, file)), ':');
    const auto count = [&](const char* kind) {
      return parse_number<uint64_t>(value_or_empty(counts, kind)).value_or(0);
    };
    // During a reset it holds only "Query currently inaccessible".
    if (counts.empty()) continue;
    const std::string block = replace_all(replace_all(file, "_err_count", ""), "aca_", "");
    counters.blocks.push_back({block, file, count("ue"), count("ce"), count("de")});
  }
  return counters;
}

Health read_health(const Host& host, const std::string& device) {
  Health health{.sensors = read_sensors(host, device),
                .busy_percent = host.read_number(device + "/gpu_busy_percent"),
                .errors = read_error_counters(host, device),
                .metrics = read_metrics(host, device),
                .aer = read_aer(host, device),
                .hive = host.read_text(device + "/xgmi_hive_info/xgmi_hive_id"),
                .xgmi_links = count_xgmi_links(host, device)};
  for (const auto& monitor : host.glob_in(device, "hwmon/hwmon*")) {
    health.power_cap_watts = positive_reading(host, monitor + "/power1_cap", 1e6);
    health.default_power_cap_watts = positive_reading(host, monitor + "/power1_cap_default", 1e6);
  }
  health.pcie_replays = health.metrics.pcie_replays;
  if (!health.pcie_replays) health.pcie_replays = host.read_number(device + "/pcie_replay_count");
  return health;
}

}  // namespace rocmcheck
