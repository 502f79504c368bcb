#pragma once

#include <vector>

#include "model/run.h"
#include "model/setup.h"
#include "os/child.h"

namespace rocmcheck {

// The devices on which PyTorch has answered, and the environment in which it did.
struct WorkingDevices {
  std::vector<Device> devices;
  EnvironmentChange change;
  Command launch;
  std::string python;

  // An executor's command, with a further change.
  Command python_under(const EnvironmentChange& further) const;
};

// None after a hang, unless hangs are retried; and none where LibTorch is tested, which cannot run Python.
WorkingDevices working_devices(const Setup& setup, const std::vector<Run>& runs);

}  // namespace rocmcheck
