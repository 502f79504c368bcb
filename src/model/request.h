#pragma once

#include "base/reflection.h"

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

  bool expects_amd_gpu() const { return !cpu_only && torch_device.empty(); }
  ROCMCHECK_FIELDS(level, python, libtorch, gpus, torch_device, cpu_only, override_, data, seed, epochs, timeout,
                   retry_hangs)
};

// Globs over check ids.
struct Selection {
  Strings only;
  Strings skip;
  Strings require;
  ROCMCHECK_FIELDS(only, skip, require)
};

}  // namespace rocmcheck
