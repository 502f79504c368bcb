#pragma once

#include <functional>

#include "model/report.h"

namespace rocmcheck {

// Told what happens, from several threads at once.
struct Progress {
  std::function<void(const std::string& activity)> on_stage = [](auto&&...) {};
  // How far a long stage has come, several times a second.
  std::function<void(const std::string& line)> on_tick = [](auto&&...) {};
  std::function<void(const TorchDevice&, const std::string& label)> on_case = [](auto&&...) {};
  std::function<void(const TorchDevice&, const std::string& complaint)> on_wrong = [](auto&&...) {};
  // All findings so far, before each stage that could freeze a desktop.
  std::function<void(const std::vector<Finding>&)> on_findings = [](auto&&...) {};
};

}  // namespace rocmcheck
