#pragma once

#include <variant>

#include "model/action.h"
#include "model/driver.h"
#include "model/gpu.h"
#include "model/image.h"
#include "model/numbers.h"
#include "model/system.h"
#include "model/windows.h"

// What applications run on. Each kind holds only the facts that it can have.
namespace rocmcheck {

struct LinuxPlatform {
  static constexpr std::string_view kKind = "linux";
  System system;
  Driver driver;
  std::vector<PciDevice> npus;
  ROCMCHECK_FIELDS(system, driver, npus)
};

struct WslPlatform {
  static constexpr std::string_view kKind = "wsl";
  System system;
  bool has_device = false;
  bool has_dxcore = false;
  ROCMCHECK_FIELDS(system, has_device, has_dxcore)
};

// Its GPUs each stand for another machine that may run it.
struct ImagePlatform {
  static constexpr std::string_view kKind = "image";
  Distribution distribution;
  std::string architecture;  // Such as linux/amd64.
  ImageHistory history;
  std::map<std::string, uint64_t> target_bytes;
  bool lists_targets = false;           // None were asked for, so the GPUs are the ones that it has code for.
  std::optional<ContainerStart> start;  // Release 0.1.0 did not follow it.
  ROCMCHECK_FIELDS(distribution, architecture, history, target_bytes, lists_targets, start)
};

struct WindowsPlatform {
  static constexpr std::string_view kKind = "windows";
  System system;  // Its log holds the resets of GPUs.
  AppControl app_control = AppControl::off;
  Tdr tdr;
  PageFiles page_files;
  bool allows_long_paths = false;
  bool code_page_is_utf8 = false;
  Shell shell = Shell::powershell;  // The reader's.
  // In which HIP lists the GPUs. Only HIP knows, so it is absent until that was asked.
  std::optional<std::vector<GpuIndex>> hip_order;
  ROCMCHECK_FIELDS(system, app_control, tdr, page_files, allows_long_paths, code_page_is_utf8, shell, hip_order)
};

using Platform = std::variant<LinuxPlatform, WslPlatform, ImagePlatform, WindowsPlatform>;

}  // namespace rocmcheck
