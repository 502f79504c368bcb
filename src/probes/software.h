#pragma once

#include "probes/python.h"

namespace rocmcheck {

struct SoftwareSearch {
  RunProgram run;
  std::string libtorch_executor;  // Empty where it cannot be used.
};

// Needs the request, the system, the process and the GPUs in `facts`.
// Fails only for a --python or --libtorch that cannot be used.
Result<Software> probe_software(const Host& host, const Facts& facts, const SoftwareSearch& search);

}  // namespace rocmcheck
