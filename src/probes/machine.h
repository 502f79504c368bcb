#pragma once

#include "host/host.h"
#include "model/platform.h"
#include "model/process.h"

// The probes that read a machine's files. They collect; they do not judge.
namespace rocmcheck {

// `own_environment` is used where no pid is given and the host is this machine.
Result<Process> probe_process(const Host& host, std::optional<int> pid,
                              const std::optional<Environment>& own_environment);
// A running process's words. The first is empty where they cannot be read.
Strings command_line_of(const Host& host, int pid);
// Notes which lines of these files set the process's GPU variables.
void find_assignments(const Host& host, const Strings& files, Process& process);
// Whether a variable may change what ROCm or PyTorch do. No others are recorded.
bool bears_on_rocm(const std::string& variable);

System probe_system(const Host& host, const Process& process);
// Nothing on native Linux.
std::optional<WslPlatform> probe_wsl(const Host& host, const Process& process, const System& system);
Driver probe_driver(const Host& host, const System& system, const Process& process);
Strings probe_firmware_packages(const Host& host);

std::vector<Gpu> probe_gpus(const Host& host, const Process& process, const Driver& driver);
std::vector<PciDevice> probe_npus(const Host& host);

}  // namespace rocmcheck
