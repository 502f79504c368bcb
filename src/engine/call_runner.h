#pragma once

#include "engine/progress.h"
#include "engine/runner.h"
#include "model/setup.h"
#include "workloads/watcher/watch_folder.h"

namespace rocmcheck {

// Repeats single calls of a watched program in a child: with their saved tensors, or else with random ones.
class CallRunner : public Runner {
 public:
  // `calls` are by their labels.
  CallRunner(const Setup& setup, const std::map<std::string, Measurement>& calls, const WatchSettings& settings,
             const Progress& progress)
      : setup_(setup), calls_(calls), settings_{.device = settings.device}, progress_(progress) {}

  Run run(const Conditions& conditions, std::span<const CaseId> cases) override;

 private:
  const Setup& setup_;
  const std::map<std::string, Measurement>& calls_;
  WatchSettings settings_;
  const Progress& progress_;
};

}  // namespace rocmcheck
