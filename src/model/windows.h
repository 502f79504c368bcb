#pragma once

#include "base/reflection.h"
#include "base/version.h"
#include "model/log_line.h"
#include "model/target.h"

// What only native Windows has.
namespace rocmcheck {

// Where the variables of one account, and of all, are kept.
constexpr const char* kAccountVariablesKey = R"(HKCU\Environment)";
constexpr const char* kMachineVariablesKey = R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment)";

// An entry of the Device Manager.
struct DisplayAdapter {
  std::string hardware_id;  // PCI\VEN_1002&DEV_73EF&SUBSYS_05E41043&REV_C1
  std::string name;
  std::string service;  // Of its driver.
  uint32_t problem = 0;
  std::optional<PciAddress> address;
  std::optional<uint64_t> memory_bytes;
  std::string driver_version;
  std::string adrenalin_version;

  // Windows' own driver shows a desktop, and reports no problem.
  bool lacks_driver() const { return lower(service) == "basicdisplay"; }
  // HIP can list it.
  bool works() const { return problem == 0 && !lacks_driver(); }
  ROCMCHECK_FIELDS(hardware_id, name, service, problem, address, memory_bytes, driver_version, adrenalin_version)
};

ROCMCHECK_ENUM(AppControl, off, on, evaluating)

// Timeout detection and recovery: Windows resets a GPU that does not answer. Absent values have their defaults.
struct Tdr {
  std::optional<uint64_t> level;
  std::optional<uint64_t> delay_seconds;
  ROCMCHECK_FIELDS(level, delay_seconds)
};

struct PageFiles {
  bool can_grow = true;      // Windows chooses the size of one.
  uint64_t most_bytes = 0;   // Otherwise, what they may hold together.
  uint64_t limit_bytes = 0;  // What programs can commit now.
  ROCMCHECK_FIELDS(can_grow, most_bytes, limit_bytes)
};

// The pattern of the LogLine that a reset leaves.
constexpr std::string_view kDisplayReset = "display-reset";

// A name that a DLL needs of another, which does not have it.
struct MissingImport {
  std::string name;
  std::string needed_by;
  std::string provider;
  ROCMCHECK_FIELDS(name, needed_by, provider)
};

// A file of the Visual C++ runtime, or a copy of HIP.
struct VersionedDll {
  std::string path;
  std::optional<Version> version;
  ROCMCHECK_FIELDS(path, version)
};

// How a PyTorch that is not for ROCm reaches an AMD GPU.
ROCMCHECK_ENUM(Detour, none, zluda, directml)

struct WindowsSoftware {
  std::string program;  // The one that loads the DLLs, and whose folder is searched first. Empty for LM Studio.
  std::vector<MissingImport> missing_imports;
  std::vector<VersionedDll> cpp_runtime;     // As it would be loaded.
  std::optional<VersionedDll> newest_build;  // The library that the newest Visual C++ linked, with that one's version.
  std::vector<VersionedDll> hips;            // The one that would load, and then the others that could.
  Detour detour = Detour::none;
  // These are kept apart from the paths, which redaction changes.
  size_t longest_kernel_path = 0;
  bool cache_path_is_ascii = true;
  ROCMCHECK_FIELDS(program, missing_imports, cpp_runtime, newest_build, hips, detour, longest_kernel_path,
                   cache_path_is_ascii)
};

}  // namespace rocmcheck
