#pragma once

#include "probes/python.h"

namespace rocmcheck {

struct SoftwareSearch {
  RunProgram run;
  std::string libtorch_executor;  // Empty where it cannot be used.
  // What a walk over all files found, where one was made.
  Strings torch_sites;
  Strings runtime_folders;
  Strings programs;  // With GPU code. They are judged where there is no PyTorch.
};

// Needs the request, the system, the process and the GPUs in `facts`.
// Fails only for a --python or --libtorch that cannot be used.
Result<Software> probe_software(const Host& host, const Facts& facts, const SoftwareSearch& search);

}  // namespace rocmcheck
