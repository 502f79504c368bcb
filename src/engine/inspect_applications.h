#pragma once

#include "model/inspection.h"
#include "model/request.h"
#include "probes/apps/discovery.h"
#include "probes/software.h"

// Reads each application with its own libraries, user and variables.
namespace rocmcheck {

struct Inspector {
  const Host& machine;
  const Request& request;
  const Process& reader;
  bool is_live = false;   // Otherwise the machine is a tree of files, and nothing may run.
  SoftwareSearch walked;  // What a walk over all files found, which only the main one falls back on.

  // Only the main one may have its interpreter asked. `hardware` has no applications yet.
  Result<Application> inspect_main(const Candidate& candidate, const Inspection& hardware) const;
  // Adds those that are not the main one. One that cannot be read gets an error, and costs nothing more.
  void add_others(const std::vector<Candidate>& candidates, Inspection& inspection) const;
};

}  // namespace rocmcheck
