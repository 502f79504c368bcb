#pragma once

#include "checks/outcome.h"
#include "model/action.h"
#include "predict/plan.h"

namespace rocmcheck {

struct LogLine;
struct Review;
struct Run;

// A record, and what many checks would otherwise each work out from it.
struct Context : Setup {
  // The record must outlive it.
  explicit Context(const Record& record, Policy demands = {});

  const Inspection& inspection;
  bool is_inspected;  // To the end.
  bool is_complete;
  Policy policy;
  Plan plan;
  std::shared_ptr<const Review> review;
  const Run& run;  // The one that the findings are about.

  EnvironmentChange change;  // What that run was made under or, with no run, would be.
  Environment remedied_environment;
  RuntimeView as_given;
  RuntimeView remedied;
  std::vector<GpuIndex> chosen;

  // What is being judged.
  CheckId check;
  std::optional<GpuIndex> subject;

  using Setup::gpu;
  const Gpu& gpu() const { return gpu(subject.value()); }
  // Empty where amdgpu does not drive it.
  const PciDevice& device() const;
  // The subject, or else the first chosen GPU.
  std::optional<GpuIndex> gpu_in_question() const;
  std::optional<GfxTarget> real_target() const;
  std::optional<DeviceNumber> number_of(GpuIndex gpu) const;
  bool is_hidden_by_remedy(GpuIndex gpu) const;
  // What the GPU's code is looked up by: its target under the remedy, or its own if the remedy only hides it.
  std::optional<GfxTarget> judged_target(GpuIndex gpu) const;
  // Whether a child did load the libraries whose loading the files predict.
  bool libraries_did_load() const;
  const LogLine* logged(std::string_view pattern) const;
  // That the commands of a fix are for.
  Shell shell() const;
};

}  // namespace rocmcheck
