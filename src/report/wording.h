#pragma once

#include "model/report.h"

// What every format for people says about a report.
namespace rocmcheck {

// What ran, on which device and data, and what did not and why.
Strings scope_lines(const Report& report);

// "0-3, 6"
std::string number_ranges(const std::vector<GpuIndex>& numbers);
std::string describe_need(Need need);
std::string needs_phrase(const Fix& fix);
// An accuracy or a prediction; else "-".
std::string score_of(const TrainingEntry& training);
std::string describe(const GpuEntry& gpu);
std::string describe(const Waiver& waiver);

// The versions, the Python and the GPU's variables, each with its label.
std::vector<std::pair<std::string, std::string>> setup_facts(const Report& report);
// Empty for a real machine.
std::string simulation_notice(const Report& report);
// Each description, with the GPUs that it fits.
std::vector<std::pair<std::string, std::vector<GpuIndex>>> alike_gpus(const Report& report);
// With many GPUs, those of the first and those that did not pass.
std::vector<WorkloadEntry> notable_workloads(const Report& report);
// The title, the waiver, the evidence and the fix, as plain lines.
Strings detail_lines(const Finding& finding);

// One finding, for all the GPUs on which it is the same.
struct FindingGroup {
  const Finding* finding = nullptr;
  std::vector<GpuIndex> gpus;
};

// The worst first; within a status, in the order of the checks.
std::vector<FindingGroup> grouped_findings(const Report& report, Status least);
// "GPU 1: " where the machine has several.
std::string subject_prefix(const Report& report, const FindingGroup& group);

// The worst status in each area, from the hardware up.
std::vector<std::pair<std::string, Status>> area_statuses(const Report& report);
Status status_of_workload(const Report& report, const WorkloadEntry& workload);
Status status_of_soak(const Report& report, const SoakEntry& entry);
std::string device_name(const SoakEntry& entry);

}  // namespace rocmcheck
