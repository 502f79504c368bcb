#pragma once

#include <string>

#include "base/reflection.h"

namespace rocmcheck {

ROCMCHECK_ENUM(JobLauncher, srun, torchrun)

// This rocmcheck's place among those that a launcher has started together.
struct Job {
  JobLauncher launcher = JobLauncher::srun;
  int task = 0;
  int tasks = 1;
  int local_task = 0;
  int local_tasks = 1;
  int node = 0;
  Strings hosts;  // Of each node. Only Slurm tells them.
  ROCMCHECK_FIELDS(launcher, task, tasks, local_task, local_tasks, node, hosts)
};

}  // namespace rocmcheck
