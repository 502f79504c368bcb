#pragma once

#include "host/host.h"
#include "model/image.h"
#include "model/process.h"

// The user of a container, and what that user can reach.
namespace rocmcheck {

// Gives the process the ids and the home of NAME, UID or either with :GROUP, as a runtime does. False if the image does
// not know that name.
bool become_user(const Host& host, const std::string& user, Process& process);

enum class Use : uint8_t { read, run };

std::optional<Obstacle> obstacle_to(const Host& host, const Process& process, const std::string& path, Use use);

}  // namespace rocmcheck
