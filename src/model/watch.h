#pragma once

#include <map>
#include <optional>

#include "model/operators.h"

// What `rocmcheck verify` saw of a program, beside the results of its operators.
namespace rocmcheck {

// Where a call was made.
struct CallSite {
  std::string label;  // The operator with its shapes, dtypes and layouts. It names the case.
  OperatorName operator_;
  std::string place;  // file:line
  std::string device;
  std::optional<int> rank;
  std::string node;  // Of the backward pass.
  ROCMCHECK_FIELDS(label, operator_, place, device, rank, node)
};

// The CPU gives it too; the CPU cannot compute that call; or it came into the call from one that was not scanned.
ROCMCHECK_ENUM(NanOrigin, program, unknown, earlier)

struct FirstNan {
  CallSite site;
  NanOrigin origin = NanOrigin::program;
  std::string why;  // What the CPU lacks, or the operator that last wrote the input.
  ROCMCHECK_FIELDS(site, origin, why)
};

struct UnjudgedCalls {
  std::string reason;
  uint64_t calls = 0;
  Strings operators;
  ROCMCHECK_FIELDS(reason, calls, operators)
};

struct Watch {
  std::string program;  // The name of its file. Its arguments may hold secrets.
  std::string device;
  int exit_status = 0;
  size_t processes = 0;  // That computed on the device.
  uint64_t calls = 0;
  uint64_t judged = 0;
  std::vector<UnjudgedCalls> unjudged;  // The rest were repeats of a kind that was judged.
  std::vector<CallSite> sites;          // Of the results that were looked into.
  std::vector<FirstNan> nans;           // Of each process: its first, and the first that no gradient scaler threw away.
  Strings failures;                     // Of watchers that could not start.
  bool scales_gradients = false;
  bool ended_early = false;
  ROCMCHECK_FIELDS(program, device, exit_status, processes, calls, judged, unjudged, sites, nans, failures,
                   scales_gradients, ended_early)
};

}  // namespace rocmcheck
