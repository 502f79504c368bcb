#pragma once

#include <span>

#include "model/request.h"
#include "model/run.h"

// The only answer to "did it work?".
namespace rocmcheck {

enum class Proof : uint8_t { passed, failed, undecided };

// Passed means that the very cases in question ran, on that device, and were right. A skip, a time-out, an interrupt
// or a lack of memory proves nothing, and neither does an empty list.
Proof prove(const Run& run, std::span<const CaseId> required, const Tolerances& tolerances);
Proof prove(const Run& run, const CaseId& required, const Tolerances& tolerances);

// What went wrong on a device, as opposed to what could not be tried.
struct Fault {
  CaseId id;
  // An operator without "aten::". Any transfer is "copy", and any kernel at all is "kernel", and a library that does
  // not come up is "start". Empty for a whole model.
  std::string culprit;
  std::optional<DType> dtype;
  bool is_composite = false;
  std::optional<Mishap> mishap;

  bool is_wrong_result() const { return !mishap && culprit != "start"; }
};

std::vector<Fault> faults_in(const Run& run, const Tolerances& tolerances);

// Whether `later` ran to its end, passed every case that failed in `earlier`, and met no new trouble.
bool mends(const Run& later, const Run& earlier, const Tolerances& tolerances);

// Whether a GPU hung or was reset in it.
bool endangered_gpu(const Run& run);

bool was_reset_by_windows(const Run& run);
// A few more resets would crash Windows, so there nothing is retried after one.
bool bars_more_work(const Run& run, bool retries_hangs);

}  // namespace rocmcheck
