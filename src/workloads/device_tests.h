#pragma once

#include "workloads/reference.h"

namespace rocmcheck {

// Told what happens, from several threads at once.
struct WorkloadEvents {
  std::function<void(const std::string& device, const std::string& check)> on_check = [](auto&&...) {};
  std::function<void(const std::string& device, const std::string& label)> on_operator = [](auto&&...) {};
  std::function<void(const std::string& device, const OperatorResult&)> on_wrong = [](auto&&...) {};
};

struct DevicePlan {
  std::optional<int> gpu;
  Strings checks;                        // The ids of numerics and workload checks, in order.
  Strings peers;                         // Other torch devices under test.
  std::optional<uint64_t> memory_bytes;  // For when PyTorch cannot say how much is free.
  bool cpu_half_only = false;            // The device is the CPU: its operators are replayed and nothing more.
  std::optional<Strings> only_labels;    // A trial runs only the cases that failed.
};

// Goes on after a crash, in a new child. Stops after a hang.
DeviceRun test_device(Executor& device, Reference& reference, const DevicePlan& plan, const WorkloadEvents& events);

}  // namespace rocmcheck
