#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/reflection.h"

// What the driver tells of a card's condition.
namespace rocmcheck {

// In the order of hwmon's temp1 to temp3.
ROCMCHECK_ENUM(Sensor, edge, junction, memory)

struct Temperature {
  Sensor sensor = Sensor::edge;
  std::string path;
  double celsius = 0;
  std::optional<double> critical;   // Where the card throttles.
  std::optional<double> emergency;  // Where the driver powers the machine off.
  ROCMCHECK_FIELDS(sensor, path, celsius, critical, emergency)
};

struct Sensors {
  std::vector<Temperature> temperatures;
  std::optional<double> watts;
  std::optional<double> megahertz;

  std::optional<double> hottest() const;
  ROCMCHECK_FIELDS(temperatures, watts, megahertz)
};

// Of one block of the chip, since the driver was loaded.
struct ErrorCount {
  std::string block;
  std::string file;  // In the device's folder ras.
  uint64_t uncorrectable = 0;
  uint64_t correctable = 0;
  uint64_t deferred = 0;
  ROCMCHECK_FIELDS(block, file, uncorrectable, correctable, deferred)
};

struct BadPages {
  uint64_t retired = 0;
  uint64_t pending = 0;
  uint64_t unretirable = 0;

  uint64_t total() const { return retired + pending + unretirable; }
  ROCMCHECK_FIELDS(retired, pending, unretirable)
};

struct ErrorCounters {
  std::vector<ErrorCount> blocks;
  std::optional<BadPages> bad_pages;

  uint64_t total(uint64_t ErrorCount::* kind) const;
  ROCMCHECK_FIELDS(blocks, bad_pages)
};

// Ticks of the firmware's clock, and those of them in which it throttled for each reason.
struct ThrottleTicks {
  uint64_t all = 0;
  uint64_t by_board = 0;  // PROCHOT.
  uint64_t power = 0;
  uint64_t socket_heat = 0;
  uint64_t regulator_heat = 0;
  uint64_t memory_heat = 0;
  ROCMCHECK_FIELDS(all, by_board, power, socket_heat, regulator_heat, memory_heat)
};

// What a version of the file gpu_metrics does not have is absent.
struct GpuMetrics {
  std::optional<uint64_t> throttle_flags;
  std::optional<ThrottleTicks> throttle_ticks;
  std::optional<uint64_t> pcie_recoveries;
  std::optional<uint64_t> pcie_replays;
  std::vector<int> xgmi_ports_up;
  std::vector<int> xgmi_ports_down;
  ROCMCHECK_FIELDS(throttle_flags, throttle_ticks, pcie_recoveries, pcie_replays, xgmi_ports_up, xgmi_ports_down)
};

// PCIe's Advanced Error Reporting, of the card or of a bridge above it.
struct AerCount {
  std::string path;
  uint64_t correctable = 0;
  uint64_t nonfatal = 0;
  uint64_t fatal = 0;
  ROCMCHECK_FIELDS(path, correctable, nonfatal, fatal)
};

struct Health {
  Sensors sensors;
  std::optional<uint64_t> busy_percent;
  std::optional<double> power_cap_watts;
  std::optional<double> default_power_cap_watts;
  ErrorCounters errors;
  GpuMetrics metrics;
  std::optional<uint64_t> pcie_replays;
  std::vector<AerCount> aer;
  std::string hive;  // The same for all cards that XGMI joins. Empty outside one.
  std::optional<uint64_t> xgmi_links;

  uint64_t aer_total(uint64_t AerCount::* kind) const;
  ROCMCHECK_FIELDS(sensors, busy_percent, power_cap_watts, default_power_cap_watts, errors, metrics, pcie_replays, aer,
                   hive, xgmi_links)
};

}  // namespace rocmcheck
