#pragma once

#include <optional>
#include <string>

#include "base/environment.h"
#include "model/job.h"

// What srun and torchrun tell their tasks.
namespace rocmcheck {

// Where the tasks find each other: a TCPStore of PyTorch.
struct Rendezvous {
  std::string address;
  bool is_slurms_name = false;  // Then it need not be the node's address.
  int port = 0;
  bool is_served_here = false;
  std::string key;  // Sets this job's entries apart.
  ROCMCHECK_FIELDS(address, is_slurms_name, port, is_served_here, key)
};

// Whether that command line is the part of srun or torchrun that starts the tasks.
bool is_launcher(const Strings& command_line);

// Nothing outside a job, or in one of a single task. Throws BadInput.
std::optional<Job> job_in(const Environment& environment);
Rendezvous rendezvous_of(const Job& job, const Environment& environment);

// Expands Slurm's "gpu[01-03,7],login". Throws BadInput.
Strings expand_hosts(std::string_view list);

}  // namespace rocmcheck
