#pragma once

#include "base/lists.h"
#include "model/collectives.h"
#include "model/environment_change.h"
#include "model/log_line.h"
#include "model/results.h"
#include "model/soak.h"
#include "model/torch_device.h"
#include "model/watch.h"

// Everything that was measured under one set of conditions.
namespace rocmcheck {

// The caches of compiled and tuned kernels: the user's own, or empty ones that no other run shares.
ROCMCHECK_ENUM(Caches, own, empty)

struct Conditions {
  EnvironmentChange change;  // From the user's environment.
  Caches caches = Caches::own;
  int least_repeats = 1;  // Of each operator case.
  // Attention on a back end that is refused takes the plain one, as in a program. A cure may switch a back end off.
  bool falls_back_on_math = false;
  bool prefers_rocblas = false;  // By preferred_blas_library, where PyTorch ignores the variable for it.

  bool operator==(const Conditions&) const = default;
  ROCMCHECK_FIELDS(change, caches, least_repeats, falls_back_on_math, prefers_rocblas)
};

// The whole level under one of the plan's environments; the failed cases again, with nothing changed or with a
// candidate; the whole level under what cured those; and what takes all devices at once.
ROCMCHECK_ENUM(Purpose, level, control, trial, confirmation, collectives, soak)

ROCMCHECK_ENUM(TrialOutcome, passed, failed, hung, undecided, untried_after_hang, untried_for_time)

// How a run ended that has no results: it was left untried, or a capture of format 1 kept only this of it.
struct BareOutcome {
  TrialOutcome outcome = TrialOutcome::undecided;
  std::optional<CheckId> failed_check;
  bool ran_workloads = false;
  ROCMCHECK_FIELDS(outcome, failed_check, ran_workloads)
};

struct Device {
  std::optional<GpuIndex> gpu;  // Absent for the CPU, and for the device of --torch-device.
  TorchDevice name;
  ROCMCHECK_FIELDS(gpu, name)
};

// A package beside PyTorch. It is no case, since no setting of the GPU would mend it.
struct Import {
  std::string package;
  std::optional<Mishap> mishap;
  ROCMCHECK_FIELDS(package, mishap)
};

// What a failed step told when it was repeated with logging on.
struct Clues {
  CheckId check;
  Strings runtime_log;
  Strings unfound_libraries;
  std::string last_library;
  std::string working_hip;  // On Windows, another copy with which it passed.
  ROCMCHECK_FIELDS(check, runtime_log, unfound_libraries, last_library, working_hip)
};

struct Run {
  Purpose purpose = Purpose::level;
  Conditions conditions;
  std::vector<CaseId> asked;
  bool complete = true;
  std::optional<Listing> hsa;
  std::optional<Listing> smi;
  std::optional<Listing> hip;
  std::optional<Listing> torch;
  Strings torch_targets;
  std::vector<Device> devices;  // The torch devices that the results come from.
  std::vector<CaseResult> results;
  std::optional<BareOutcome> bare;
  std::vector<Import> imports;
  std::vector<Clues> clues;
  std::vector<LogLine> kernel_log;  // What appeared while it ran.
  std::optional<Watch> watch;       // If it was the user's own program.
  std::optional<Collectives> collectives;
  std::optional<Soak> soak;

  TorchDevice device_of(std::optional<GpuIndex> gpu) const {
    const Device* device = first_with(devices, &Device::gpu, gpu);
    return device == nullptr ? TorchDevice{} : device->name;
  }
  ROCMCHECK_FIELDS(purpose, conditions, asked, complete, hsa, smi, hip, torch, torch_targets, devices, results, bare,
                   imports, clues, kernel_log, watch, collectives, soak)
};

}  // namespace rocmcheck
