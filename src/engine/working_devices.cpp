#include "engine/working_devices.h"

#include "base/json_codec.h"
#include "checks/review.h"
#include "engine/launch.h"
#include "model/software.h"
#include "workloads/executors/executor.h"

namespace rocmcheck {

Command WorkingDevices::python_under(const EnvironmentChange& further) const {
  Command command = launch;
  command.environment = further.applied_to(command.environment);
  command.environment["ROCMCHECK_CHANGE"] = dump_json(encode(change.then(further)));
  return python_executor(python, command, false);
}

WorkingDevices working_devices(const Setup& setup, const std::vector<Run>& runs) {
  const Request& request = setup.request;
  const Run& judged = *review_runs(runs, request.tolerances).judged;
  WorkingDevices working{.change = judged.conditions.change, .launch = launch_like(setup.process)};
  working.launch.environment = working.change.applied_to(working.launch.environment);
  if (!setup.software.has_python_torch()) return working;
  working.python = setup.software.python.value().executable;

  if (std::ranges::any_of(runs, [&](const Run& run) { return bars_more_work(run, request.retry_hangs); }))
    return working;
  working.devices = filtered(judged.devices, [&](const Device& device) {
    return prove(judged, {"torch.device"_check, device.gpu}, request.tolerances) == Proof::passed;
  });
  return working;
}

}  // namespace rocmcheck
