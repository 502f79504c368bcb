#pragma once

#include "host/host.h"
#include "model/process.h"
#include "model/software.h"

// Where HIP lies on Windows.
namespace rocmcheck {

// The wheels', those that variables lead to, the HIP SDKs from the newest on, and last the driver's.
std::vector<RocmInstall> find_windows_installs(const Host& host, const Process& process, const Software& software);

// The newest in that folder. Empty if there is none.
std::string hip_in(const Host& host, const std::string& folder);

}  // namespace rocmcheck
