#pragma once

#include "model/job.h"
#include "model/level.h"
#include "model/policy.h"
#include "model/torch_device.h"

// What the user asked for.
namespace rocmcheck {

ROCMCHECK_ENUM(OverrideMode, auto_, off, risky)

// Factors on the error bounds, by the name of a dtype.
using Tolerances = std::map<std::string, double>;

// What is to be measured.
struct Request {
  Level level = Level::standard;
  std::string python;
  bool libtorch = false;
  std::vector<GpuIndex> gpus;
  std::optional<TorchDevice> torch_device;
  bool cpu_only = false;
  OverrideMode override_ = OverrideMode::auto_;
  std::string data;
  uint64_t seed = 0;
  int epochs = 0;  // 0 is the short run.
  double timeout = 60;
  bool retry_hangs = false;
  Tolerances tolerances;
  std::string app;
  bool all_apps = false;
  bool watches_program = false;  // Then only the checks of that program apply.
  std::optional<double> soak_seconds;
  std::optional<Job> job;  // Then the collectives span its tasks.

  bool expects_amd_gpu() const { return !cpu_only && !torch_device; }
  ROCMCHECK_FIELDS(level, python, libtorch, gpus, torch_device, cpu_only, override_, data, seed, epochs, timeout,
                   retry_hangs, tolerances, app, all_apps, watches_program, soak_seconds, job)
};

// Which checks count: globs over their ids, and the policy.
struct Selection {
  Strings only;
  Strings skip;
  Strings require;
  Policy policy;
};

}  // namespace rocmcheck
