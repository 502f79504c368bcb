#include "formats/gpu_metrics.h"

#include <gmock/gmock.h>

#include <cstring>

#include "base/result.h"

namespace rocmcheck {
namespace {

template <class Number>
void put_metric(std::string& table, size_t offset, Number value) {
  table.resize(std::max(table.size(), offset + sizeof value), '\xff');
  std::memcpy(&table[offset], &value, sizeof value);
}

std::string metrics_table(uint8_t major, uint8_t minor, uint16_t size) {
  std::string table(size, '\xff');
  put_metric(table, 0, size);
  put_metric(table, 2, major);
  put_metric(table, 3, minor);
  return table;
}

TEST(GpuMetrics, EachVersionHasItsPcieCountersElsewhere) {
  for (const auto& [minor, offset] : std::map<uint8_t, size_t>{{4, 80}, {5, 144}, {6, 96}, {7, 104}, {8, 104}}) {
    std::string table = metrics_table(1, minor, 400);
    put_metric<uint64_t>(table, offset, 2);
    put_metric<uint64_t>(table, offset + 8, 30);
    EXPECT_EQ(parse_gpu_metrics(table).pcie_recoveries, 2U);
    EXPECT_EQ(parse_gpu_metrics(table).pcie_replays, 30U);
  }
}

TEST(GpuMetrics, AllOnesIsNoReading) {
  const GpuMetrics metrics = parse_gpu_metrics(metrics_table(1, 7, 400));
  EXPECT_FALSE(metrics.pcie_replays || metrics.throttle_ticks);
  EXPECT_THAT(metrics.xgmi_ports_down, testing::IsEmpty());
  EXPECT_FALSE(parse_gpu_metrics(metrics_table(1, 3, 120)).throttle_flags);
}

TEST(GpuMetrics, TheTaggedVersionIsReadByIds) {
  const auto tag = [](uint64_t type, uint64_t id, uint64_t count) { return type << 20U | id << 10U | count; };
  std::string table = metrics_table(1, 9, 36);
  put_metric<int32_t>(table, 4, 2);
  put_metric(table, 8, tag(2, 31, 2));
  put_metric<uint16_t>(table, 16, 1);
  put_metric<uint16_t>(table, 18, 0);
  put_metric(table, 20, tag(6, 25, 1));
  put_metric<uint64_t>(table, 28, 7);
  const GpuMetrics metrics = parse_gpu_metrics(table);
  EXPECT_THAT(metrics.xgmi_ports_up, testing::ElementsAre(0));
  EXPECT_THAT(metrics.xgmi_ports_down, testing::ElementsAre(1));
  EXPECT_EQ(metrics.pcie_replays, 7U);
}

TEST(GpuMetrics, AnUnknownVersionSaysNothingAndACutOneIsRefused) {
  EXPECT_FALSE(parse_gpu_metrics(metrics_table(4, 0, 400)).throttle_flags);
  EXPECT_THROW(parse_gpu_metrics(metrics_table(1, 7, 60)), BadInput);
}

}  // namespace
}  // namespace rocmcheck
