#pragma once

#include "model/policy.h"

namespace rocmcheck {

ROCMCHECK_ENUM(Level, passive, runtime, standard, full)
ROCMCHECK_ENUM(OverrideMode, auto_, off, risky)

// What the user asked to have measured.
struct Request {
  Level level = Level::standard;
  std::string python;
  bool libtorch = false;
  std::vector<int> gpus;
  std::string torch_device;
  bool cpu_only = false;
  OverrideMode override_ = OverrideMode::auto_;
  std::string data;
  uint64_t seed = 0;
  int epochs = 0;  // 0 is the short run.
  double timeout = 60;
  bool retry_hangs = false;
  std::map<std::string, double> tolerances;  // Factors on the error bounds, by dtype.

  double tolerance_factor(const std::string& dtype) const {
    return tolerances.contains(dtype) ? tolerances.at(dtype) : 1;
  }
  bool expects_amd_gpu() const { return !cpu_only && torch_device.empty(); }
  ROCMCHECK_FIELDS(level, python, libtorch, gpus, torch_device, cpu_only, override_, data, seed, epochs, timeout,
                   retry_hangs, tolerances)
};

// Which checks count: globs over their ids, and the policy.
struct Selection {
  Strings only;
  Strings skip;
  Strings require;
  Policy policy;
};

}  // namespace rocmcheck
