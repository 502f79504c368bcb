#pragma once

#include "catalog/gpu_choice.h"
#include "checks/outcome.h"

namespace rocmcheck {

// The facts, and what many checks would otherwise each work out from them.
struct Context {
  explicit Context(const Facts& all, Policy demands = {});

  const Facts& facts;
  const Environment& environment;  // The user's.
  const Software& software;
  Policy policy;
  Environment remedied_environment;
  RuntimeView as_given;
  RuntimeView remedied;
  std::vector<int> chosen;
  std::vector<Fault> faults;

  std::optional<int> subject;  // The GPU that is being judged.

  const Gpu& gpu() const { return facts.gpu(subject.value()); }
  // Empty where amdgpu does not drive it.
  const PciDevice& device() const;
  // That of the subject, or else of the first chosen GPU.
  std::optional<GfxTarget> real_target() const;
  bool is_hidden_by_remedy(int gpu) const;
  // What the GPU's code is looked up by: its target under the remedy, or its own if the remedy only hides it.
  std::optional<GfxTarget> judged_target(int gpu) const;
  const DeviceRun* run() const;
  const LogLine* logged(std::string_view pattern) const;
  bool has_kernel_parameter(std::string_view glob) const;
  // There is no GPU to test, so the workloads run on the CPU alone.
  bool is_cpu_half() const;
};

}  // namespace rocmcheck
