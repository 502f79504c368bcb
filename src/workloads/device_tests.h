#pragma once

#include "model/run.h"
#include "workloads/reference.h"

// Runs the suites on one torch device.
namespace rocmcheck {

struct WorkloadEvents {
  std::function<void(const std::string& label)> on_case;
  std::function<void(const CaseResult&)> on_result;
};

struct DeviceJob {
  CheckId check;
  Suite suite = Suite::sweep;
  Strings labels;  // Of the cases that are to run. Empty for all.
};

struct DevicePlan {
  std::optional<GpuIndex> gpu;
  std::vector<DeviceJob> jobs;
  std::vector<TorchDevice> peers;        // The other devices under test.
  size_t device_count = 1;               // That run these jobs, this one among them.
  std::optional<uint64_t> memory_bytes;  // For when PyTorch cannot say how much is free.
  bool cpu_half_only = false;            // The device is the CPU: its operators are replayed and nothing more.
  Strings lacking;                       // The components that have no kernels for it.
  int least_repeats = 1;
  bool falls_back_on_math = false;
  std::function<void(Mishap&)> explain = [](Mishap&) {};  // Adds what the system knows of it.
};

// Starts with one small operator. Goes on after a crash, in a new child, and stops after a hang.
std::vector<CaseResult> test_device(Executor& device, Reference& reference, const DevicePlan& plan,
                                    const WorkloadEvents& events);

}  // namespace rocmcheck
