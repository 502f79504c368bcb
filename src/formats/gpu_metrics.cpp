#include "formats/gpu_metrics.h"

#include <limits>
#include <map>

#include "base/lists.h"
#include "formats/bytes.h"

namespace rocmcheck {
namespace {

using Readings = std::vector<std::optional<uint64_t>>;

// Offsets in bytes. 0 is none.
struct MetricsLayout {
  int major = 0;
  int minor = 0;
  uint64_t throttle_flags = 0;
  uint64_t ticks = 0;
  uint64_t pcie_recoveries = 0;  // The replays follow.
  uint64_t xgmi_ports = 0;
};

const std::vector<MetricsLayout> kMetricsLayouts = {
    {.major = 1, .minor = 3, .throttle_flags = 112},
    {.major = 1, .minor = 4, .pcie_recoveries = 80},
    {.major = 1, .minor = 5, .pcie_recoveries = 144},
    {.major = 1, .minor = 6, .ticks = 32, .pcie_recoveries = 96},
    {.major = 1, .minor = 7, .ticks = 40, .pcie_recoveries = 104, .xgmi_ports = 264},
    {.major = 1, .minor = 8, .ticks = 40, .pcie_recoveries = 104, .xgmi_ports = 264},
    {.major = 2, .minor = 2, .throttle_flags = 120},
    {.major = 2, .minor = 3, .throttle_flags = 120},
    {.major = 2, .minor = 4, .throttle_flags = 120},
};

constexpr size_t kKindsOfTicks = 6;

// All ones stands for a value that the firmware does not give.
template <class Number>
Readings readings_of(const Bytes& table, uint64_t offset, uint64_t count) {
  return mapped(table.get_all<Number>(offset, count, "a metric"), [](Number value) -> std::optional<uint64_t> {
    if (value == std::numeric_limits<Number>::max()) return std::nullopt;
    return value;
  });
}

Readings readings_of_width(uint64_t bytes, const Bytes& table, uint64_t offset, uint64_t count) {
  if (bytes == 1) return readings_of<uint8_t>(table, offset, count);
  if (bytes == 2) return readings_of<uint16_t>(table, offset, count);
  if (bytes == 4) return readings_of<uint32_t>(table, offset, count);
  if (bytes == 8) return readings_of<uint64_t>(table, offset, count);
  reject("no metric is {} bytes wide", bytes);
}

std::optional<ThrottleTicks> as_ticks(const Readings& counts) {
  if (counts[0].value_or(0) == 0) return std::nullopt;
  const auto at = [&](size_t place) { return counts[place].value_or(0); };
  return ThrottleTicks{at(0), at(1), at(2), at(3), at(4), at(5)};
}

void sort_ports(const Readings& states, GpuMetrics& metrics) {
  int port = 0;
  for (const auto& state : states) {
    if (state == 1U) metrics.xgmi_ports_up.push_back(port);
    if (state == 0U) metrics.xgmi_ports_down.push_back(port);
    ++port;
  }
}

GpuMetrics read_fixed_metrics(const Bytes& table, const MetricsLayout& layout) {
  constexpr uint64_t kPorts = 8;
  GpuMetrics metrics;
  if (layout.throttle_flags != 0) metrics.throttle_flags = readings_of<uint64_t>(table, layout.throttle_flags, 1)[0];
  if (layout.ticks != 0) metrics.throttle_ticks = as_ticks(readings_of<uint32_t>(table, layout.ticks, kKindsOfTicks));
  if (layout.pcie_recoveries != 0) {
    const Readings counts = readings_of<uint64_t>(table, layout.pcie_recoveries, 2);
    metrics.pcie_recoveries = counts[0];
    metrics.pcie_replays = counts[1];
  }
  if (layout.xgmi_ports != 0) sort_ports(readings_of<uint16_t>(table, layout.xgmi_ports, kPorts), metrics);
  return metrics;
}

// Version 1.9 is a list of records, each a tag and its values.
GpuMetrics read_tagged_metrics(const Bytes& table) {
  constexpr uint64_t kFirstTicks = 9;
  constexpr uint64_t kRecoveries = 24;
  constexpr uint64_t kReplays = 25;
  constexpr uint64_t kXgmiPorts = 31;
  std::map<uint64_t, Readings> by_id;
  uint64_t offset = 8;
  for (auto left = table.get<int32_t>(4, "the number of metrics"); left > 0; --left) {
    const auto tag = table.get<uint64_t>(offset, "a metric's tag");
    const uint64_t count = tag & 0x3ffU;
    const uint64_t width = uint64_t{1} << ((tag >> 20U & 0xfU) / 2);
    by_id[tag >> 10U & 0x3ffU] = readings_of_width(width, table, offset + sizeof tag, count);
    offset += sizeof tag + (count * width);
  }

  const auto first_of = [&](uint64_t id) -> std::optional<uint64_t> {
    if (by_id[id].empty()) return std::nullopt;
    return by_id[id].front();
  };
  Readings ticks;
  for (size_t i = 0; i < kKindsOfTicks; ++i) ticks.push_back(first_of(kFirstTicks + i));
  GpuMetrics metrics{
      .throttle_ticks = as_ticks(ticks), .pcie_recoveries = first_of(kRecoveries), .pcie_replays = first_of(kReplays)};
  sort_ports(by_id[kXgmiPorts], metrics);
  return metrics;
}

}  // namespace

GpuMetrics parse_gpu_metrics(std::string content) {
  const Bytes table = Bytes::in_memory(std::move(content));
  const int major = table.get<uint8_t>(2, "the version");
  const int minor = table.get<uint8_t>(3, "the version");
  if (major == 1 && minor == 9) return read_tagged_metrics(table);
  for (const MetricsLayout& layout : kMetricsLayouts) {
    if (layout.major == major && layout.minor == minor) return read_fixed_metrics(table, layout);
  }
  return {};
}

}  // namespace rocmcheck
