#pragma once

#include "model/report.h"
#include "workloads/device_tests.h"

namespace rocmcheck {

struct Progress : WorkloadEvents {
  std::function<void(const std::string& activity)> on_stage = [](auto&&...) {};
  // All findings so far, before each stage that could freeze a desktop.
  std::function<void(const std::vector<Finding>&)> on_findings = [](auto&&...) {};
};

}  // namespace rocmcheck
