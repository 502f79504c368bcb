#pragma once

#include "base/environment.h"
#include "model/inventory.h"
#include "model/request.h"

namespace rocmcheck {

// Only declared, so that a file is compiled again only when a fact that it reads has changed.
struct Container;
struct Distribution;
struct Driver;
struct Gpu;
struct ImagePlatform;
struct Inspection;
struct Origin;
struct PciDevice;
struct Process;
struct Software;
struct System;
struct WindowsPlatform;
struct WslPlatform;

// In the order of the alternatives of Platform.
ROCMCHECK_ENUM(PlatformKind, linux_, wsl, image, windows)

// A view of the main application on its machine, as the user asked to have it tested.
struct Setup {
  // Both must outlive it.
  Setup(const Request& asked, const Inspection& inspection);

  const Request& request;
  PlatformKind platform;
  const std::vector<Gpu>& gpus;
  const Process& process;
  const Software& software;
  const Origin& origin;
  const Distribution& distribution;

  // Each is null on a platform that has no such thing.
  const System* system = nullptr;
  const Container* container = nullptr;
  const Driver* driver = nullptr;
  const std::vector<PciDevice>* npus = nullptr;
  const WslPlatform* wsl = nullptr;
  const ImagePlatform* image = nullptr;
  const WindowsPlatform* windows = nullptr;

  const Environment& environment;  // The user's own.
  const std::vector<Component>& components;
  std::optional<Version> rocm;  // The release in use.

  const Gpu& gpu(GpuIndex index) const;
  std::vector<GpuIndex> all_gpus() const;
  // On Windows, the numbers of several GPUs in HIP_VISIBLE_DEVICES are a guess until HIP has listed them.
  bool has_unknown_order() const;
  // Whether anything that a GPU cannot do without is installed.
  bool has_gpu_code() const;
  // There is no GPU to test, so the workloads run on the CPU alone.
  bool is_cpu_half() const;
  // That, or --torch-device names the CPU.
  bool computes_on_cpu() const;
};

}  // namespace rocmcheck
