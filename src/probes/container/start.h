#pragma once

#include "host/host.h"
#include "model/image.h"
#include "model/process.h"

// Follows a container's start from its files: through wrappers and plain scripts, to the program that computes.
namespace rocmcheck {

struct FollowedStart {
  ContainerStart start;
  Process process;  // As that program gets it; without one, as the last command does.
  std::string folder;
};

FollowedStart follow_start(const Host& host, const StartSettings& settings);

}  // namespace rocmcheck
