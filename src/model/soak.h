#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/gpu.h"
#include "model/mishap.h"
#include "model/numbers.h"
#include "model/torch_device.h"

// What a soak measured. Times are seconds since its start.
namespace rocmcheck {

// The first four are products in that dtype.
ROCMCHECK_ENUM(Load, float16, bfloat16, float32, float64, bursts, memory, copies)

constexpr bool is_steady_product(Load load) { return load < Load::bursts; }

struct LoadTally {
  Load load = Load::float16;
  uint64_t results = 0;  // That were checked.
  double flops = 0;
  double seconds = 0;

  double gflops() const { return seconds > 0 ? flops / seconds / 1e9 : 0; }
  ROCMCHECK_FIELDS(load, results, flops, seconds)
};

// A result that differs from an earlier one of the same inputs; a first result that the host refutes; and a planted
// error that the device's comparison overlooked.
ROCMCHECK_ENUM(SoakFault, differs, refuted, overlooked)

struct SoakError {
  double seconds = 0;
  std::optional<double> celsius;
  Load load = Load::float16;
  std::optional<SoakFault> fault;
  std::optional<Mishap> mishap;
  ROCMCHECK_FIELDS(seconds, celsius, load, fault, mishap)
};

ROCMCHECK_ENUM(StopReason, near_power_off, long_at_limit, lost_sensor, new_errors, reset)

struct SafetyStop {
  StopReason reason = StopReason::near_power_off;
  double seconds = 0;
  std::string detail;
  std::optional<double> celsius;
  ROCMCHECK_FIELDS(reason, seconds, detail, celsius)
};

struct SoakSample {
  double seconds = 0;
  std::optional<double> celsius;  // Of the hottest sensor.
  std::optional<double> watts;
  std::optional<double> megahertz;
  std::optional<double> gflops;  // While the load is steady products.
  ROCMCHECK_FIELDS(seconds, celsius, watts, megahertz, gflops)
};

struct SoakedDevice {
  std::optional<GpuIndex> gpu;
  TorchDevice device;
  bool was_spared = false;  // For want of a temperature.
  bool is_finished = false;
  std::vector<LoadTally> loads;
  std::vector<Load> unrepeatable;  // The library rounds these products differently each time.
  std::optional<SoakError> error;  // The first.
  std::optional<SafetyStop> stop;
  std::vector<SoakSample> samples;
  std::optional<PciDevice> card_after;  // As the load ended.

  uint64_t results() const;
  std::optional<double> hottest() const;
  ROCMCHECK_FIELDS(gpu, device, was_spared, is_finished, loads, unrepeatable, error, stop, samples, card_after)
};

struct Soak {
  double seconds = 0;
  std::vector<SoakedDevice> devices;
  ROCMCHECK_FIELDS(seconds, devices)
};

}  // namespace rocmcheck
