#pragma once

#include "model/runtime.h"

// What happened when operators and models ran.
namespace rocmcheck {

ROCMCHECK_ENUM(Phase, forward, backward, update, copy)

// From best to worst. `suspect` lies between the error bound and what is clearly wrong.
ROCMCHECK_ENUM(Grade, skipped, right, suspect, undecided, wrong)

ROCMCHECK_ENUM(Symptom, none, wrong_values, not_finite, never_written, varies, wrong_shape, bad_upload, bad_download,
               bad_copy)

struct OperatorResult {
  std::string label;  // Says which case this is, and finds it again.
  std::string operator_;
  Phase phase = Phase::forward;
  std::string dtype;
  std::vector<std::vector<int64_t>> shapes;
  Grade grade = Grade::skipped;
  Symptom symptom = Symptom::none;
  double error = 0;
  double tolerance = 0;
  Strings observations;
  std::optional<Mishap> mishap;
  std::string reproducer;
  ROCMCHECK_FIELDS(label, operator_, phase, dtype, shapes, grade, symptom, error, tolerance, observations, mishap,
                   reproducer)
};

// The outcome of a group of operator cases, named as its check is.
struct GroupResult {
  std::string check;
  std::vector<OperatorResult> operators;
  ROCMCHECK_FIELDS(check, operators)
};

struct Training {
  std::optional<double> accuracy;  // As the device counted.
  std::optional<double> recounted_accuracy;
  double tied_share = 0;  // Samples whose largest logits are equal, which either count may take either way.
  std::optional<double> prediction;
  std::vector<double> loss;
  std::vector<double> batch_accuracy;  // At each step, counted on the host.
  double seconds = 0;
  std::optional<Mishap> mishap;

  bool has_finite_loss() const;
  ROCMCHECK_FIELDS(accuracy, recounted_accuracy, tied_share, prediction, loss, batch_accuracy, seconds, mishap)
};

struct WorkloadResult {
  std::string name;
  std::string data;
  Training on_cpu;
  std::optional<Training> on_device;
  std::vector<OperatorResult> operators;  // The first step, one operator at a time.
  ROCMCHECK_FIELDS(name, data, on_cpu, on_device, operators)
};

struct Throughput {
  double device_gflops = 0;
  double cpu_gflops = 0;
  int64_t size = 0;
  std::optional<Mishap> mishap;
  ROCMCHECK_FIELDS(device_gflops, cpu_gflops, size, mishap)
};

// Everything that ran on one torch device.
struct DeviceRun {
  std::optional<int> gpu;
  std::string device;
  bool answered = false;
  std::optional<Mishap> first_use;  // Why the first small operator failed.
  std::vector<GroupResult> groups;
  std::vector<WorkloadResult> workloads;
  std::optional<Throughput> throughput;
  std::string stopped_by;  // The check during which it hung, after which it was left alone.
  ROCMCHECK_FIELDS(gpu, device, answered, first_use, groups, workloads, throughput, stopped_by)
};

// Everything that is measured under one environment.
struct Measurements {
  std::optional<Listing> hsa;
  std::optional<Listing> smi;
  std::optional<Listing> hip;
  std::vector<HipTests> hip_tests;
  std::optional<Listing> torch;
  Strings torch_targets;
  std::vector<DeviceRun> runs;
  ROCMCHECK_FIELDS(hsa, smi, hip, hip_tests, torch, torch_targets, runs)
};

// What went wrong on a GPU, as opposed to what could not be tried.
struct Fault {
  std::string check;
  std::optional<int> gpu;
  std::string operator_;  // Without "aten::". Any transfer is "copy", and the probe kernel is "kernel".
  std::string label;
  std::optional<Mishap> mishap;
  bool is_composite = false;
};

// Whether PyTorch computes it by calling simpler operators, and not with a kernel of its own.
bool is_composite(const OperatorResult& result);

std::vector<Fault> faults_in(const Measurements& measured);

// Why the device's training is clearly wrong beside the CPU's; empty if it is not.
std::string training_fault(const Training& on_cpu, const Training& on_device);
// The label of a model's run as a whole, among those of its operators.
std::string training_label(const std::string& model);

// The worst-graded operator that comes first, if any is worse than right.
const OperatorResult* first_mismatch(const std::vector<OperatorResult>& operators);

}  // namespace rocmcheck
