#pragma once

#include <memory>

#include "model/action.h"
#include "model/check_id.h"
#include "model/health.h"
#include "model/inventory.h"
#include "model/level.h"
#include "model/numbers.h"
#include "model/operators.h"
#include "model/origin.h"
#include "model/soak.h"
#include "model/step_entry.h"
#include "model/torch_device.h"

// The JSON report, key for key. Keys may be added; none may be renamed or removed.
namespace rocmcheck {

constexpr int kReportSchemaVersion = 1;

// From best to worst.
ROCMCHECK_ENUM(Status, skip, pass, warn, error, fail)
ROCMCHECK_ENUM(Verified, no, kernel, workloads)
ROCMCHECK_ENUM(SubjectKind, host, root, capture, image)

struct Fix {
  std::string summary;
  Strings commands;
  std::vector<Need> needs;
  Advice actions;           // The three above are their wording. Reports of release 0.1.0 have none.
  Shell shell = Shell::sh;  // That the commands are for.

  bool operator==(const Fix& other) const { return summary == other.summary && commands == other.commands; }
  ROCMCHECK_FIELDS(summary, commands, needs, actions, shell)
};

struct Waiver {
  std::string reason;
  std::optional<std::string> expires;
  ROCMCHECK_FIELDS(reason, expires)
};

struct Finding {
  CheckId id;
  Status status = Status::skip;
  std::optional<GpuIndex> gpu;
  std::string title;
  Strings evidence;
  std::optional<Fix> fix;
  std::optional<CheckId> blocked_by;
  bool remedied = false;
  std::optional<Waiver> waiver;
  std::optional<std::string> reproducer;
  std::optional<std::string> application;  // Absent for the machine.
  ROCMCHECK_FIELDS(id, status, gpu, title, evidence, fix, blocked_by, remedied, waiver, reproducer, application)
};

struct Tool {
  std::string name = "rocmcheck";
  std::string version = ROCMCHECK_VERSION;
  ROCMCHECK_FIELDS(name, version)
};

// The subject's name where the host's is redacted and no label is given.
constexpr std::string_view kUnnamedMachine = "this machine";

struct Subject {
  SubjectKind kind = SubjectKind::host;
  std::string name;
  std::optional<std::string> simulation;  // What it imitates, when the machine is not real.
  ROCMCHECK_FIELDS(kind, name, simulation)
};

struct RunEntry {
  std::string started;
  Level level = Level::standard;
  uint64_t seed = 0;
  bool complete = true;
  ROCMCHECK_FIELDS(started, level, seed, complete)
};

// How far the knowledge went by which the report was judged.
struct Knowledge {
  std::string date;
  std::string newest_rocm;
  bool rocm_is_newer = false;
  ROCMCHECK_FIELDS(date, newest_rocm, rocm_is_newer)
};

struct Summary {
  int pass = 0;
  int warn = 0;
  int fail = 0;
  int skip = 0;
  int error = 0;
  ROCMCHECK_FIELDS(pass, warn, fail, skip, error)
};

struct GpuEntry {
  GpuIndex index;
  std::string name;
  std::optional<PciAddress> pci;
  std::optional<int> partition;
  std::optional<NodeNumber> kfd_node;
  std::optional<TorchDevice> torch_device;
  std::optional<std::string> target;
  std::optional<std::string> effective_target;
  std::optional<uint64_t> memory_bytes;
  std::optional<double> celsius;
  std::optional<double> watts;
  ROCMCHECK_FIELDS(index, name, pci, partition, kfd_node, torch_device, target, effective_target, memory_bytes, celsius,
                   watts)
};

// A GPU that HIP is expected to list in the user's own environment.
struct PredictedDevice {
  GpuIndex index;
  std::string target;
  ROCMCHECK_FIELDS(index, target)
};

struct EnvironmentEntry {
  Environment set;
  Strings unset;
  Verified verified = Verified::no;
  ROCMCHECK_FIELDS(set, unset, verified)
};

struct ApplicationEntry {
  std::string name;
  AppKind kind = AppKind::python;
  std::string path;
  std::optional<std::string> installer;
  std::optional<std::string> version;
  Status verdict = Status::skip;  // Its own, also where its findings only warn.
  std::string summary;
  EnvironmentChange variables;  // That it needs.
  bool is_main = false;
  bool has_computed = false;  // On the GPU, and rightly.
  ROCMCHECK_FIELDS(name, kind, path, installer, version, verdict, summary, variables, is_main, has_computed)
};

struct CoverageEntry {
  std::string component;
  std::string path;
  std::string target;
  CoverageState state = CoverageState::missing;
  Status status = Status::skip;  // What that state means for this component.
  ROCMCHECK_FIELDS(component, path, target, state, status)
};

struct Mismatch {
  OperatorName operator_;
  Phase phase = Phase::forward;
  DType dtype = DType::float32;
  std::vector<std::vector<int64_t>> shapes;
  std::optional<double> error;
  std::optional<double> tolerance;
  ROCMCHECK_FIELDS(operator_, phase, dtype, shapes, error, tolerance)
};

struct TrainingEntry {
  std::optional<double> accuracy;
  std::vector<double> loss;
  double seconds = 0;
  std::optional<double> recounted_accuracy;
  std::optional<double> prediction;
  std::vector<double> batch_accuracy;
  ROCMCHECK_FIELDS(accuracy, loss, seconds, recounted_accuracy, prediction, batch_accuracy)
};

struct WorkloadEntry {
  std::string name;
  std::optional<GpuIndex> gpu;
  TorchDevice device;
  std::string data;
  bool remedied = false;
  TrainingEntry on_cpu;
  std::optional<TrainingEntry> on_gpu;
  std::optional<Mismatch> first_mismatch;
  ROCMCHECK_FIELDS(name, gpu, device, data, remedied, on_cpu, on_gpu, first_mismatch)
};

struct CollectiveEntry {
  CheckId check;
  size_t ranks = 0;
  uint64_t largest_bytes = 0;
  std::optional<double> bus_bytes_per_second;  // At that size, on the slowest rank.
  ROCMCHECK_FIELDS(check, ranks, largest_bytes, bus_bytes_per_second)
};

// The first thing that went wrong in a soak: a result, a mishap or a safety stop.
struct SoakErrorEntry {
  double seconds = 0;
  std::optional<double> celsius;
  ROCMCHECK_FIELDS(seconds, celsius)
};

struct SoakEntry {
  std::optional<GpuIndex> gpu;
  TorchDevice device;
  double seconds = 0;
  bool finished = false;
  uint64_t results = 0;
  std::optional<double> hottest_celsius;
  std::map<std::string, double> gflops;  // By dtype.
  std::optional<SoakErrorEntry> first_error;
  ROCMCHECK_FIELDS(gpu, device, seconds, finished, results, hottest_celsius, gflops, first_error)
};

// What `rocmcheck fix` did. It speaks of the machine as it will be after a new login.
struct Fixing {
  bool changed = false;
  Status verdict = Status::pass;
  std::vector<Need> needs;
  std::vector<StepEntry> steps;
  std::vector<ApplicationEntry> applications;
  std::vector<Finding> left;  // For a person, in the order in which to see to them.
  Strings to_restart;         // The applications that still run as before.
  ROCMCHECK_FIELDS(changed, verdict, needs, steps, applications, left, to_restart)
};

// Everything but `facts`, which is the record.
struct Diagnosis {
  int schema_version = kReportSchemaVersion;
  Tool tool;
  std::optional<Knowledge> knowledge;  // Release 0.1.0 did not state it.
  Subject subject;
  RunEntry run;
  Status verdict = Status::pass;
  Summary summary;
  std::vector<GpuEntry> gpus;
  std::vector<PredictedDevice> predicted_devices;
  EnvironmentEntry environment;
  std::vector<Finding> findings;
  std::vector<CoverageEntry> coverage;
  std::vector<WorkloadEntry> workloads;
  std::map<std::string, uint64_t> target_bytes;  // Of an image.
  std::vector<ApplicationEntry> applications;
  std::optional<Fixing> fixing;
  std::vector<CollectiveEntry> collectives;
  std::vector<SoakEntry> soak;
  ROCMCHECK_FIELDS(schema_version, tool, knowledge, subject, run, verdict, summary, gpus, predicted_devices,
                   environment, findings, coverage, workloads, target_bytes, applications, fixing, collectives, soak)
};

// One operator's result, as the checks graded it.
struct OperatorEntry {
  CheckId check;
  Status status = Status::skip;
  OperatorName name;
  Phase phase = Phase::forward;
  DType dtype = DType::float32;
  double error = 0;
  double bound = 0;
  double wrong_above = 0;
  std::string mishap;  // Its kind, where there is no result.
};

// What a card's sensors and counters read.
struct Readings {
  GpuIndex gpu;
  Health health;
  std::optional<uint64_t> link_width;
  std::optional<double> link_speed;
};

// What the formats show of the record. It is not saved, since it follows from the record.
struct Overview {
  std::vector<std::pair<std::string, std::string>> versions;  // System, kernel, driver, ROCm, PyTorch.
  std::string python;                                         // The one that was judged.
  Environment variables;                                      // The GPU settings that the user has.
  bool is_image = false;
  bool is_of_program = false;
  bool tested_all_applications = false;
  EnvironmentChange tested_under;
  std::map<std::string, double> tolerances;  // The factors that are not 1.
  bool has_wrong_numbers = false;
  std::vector<OperatorEntry> operators;
  std::optional<double> slowest_product_seconds;
  std::vector<Readings> readings;
  std::vector<std::vector<SoakSample>> soak_samples;  // For each entry of the soak.
  std::string fix_command;                            // Where it has something to apply on this machine.
};

// The build steps of an image that findings quote.
struct QuotedSteps {
  std::vector<size_t> layers;
  Strings variables;
};

struct Record;

struct Report : Diagnosis {
  std::shared_ptr<const Record> record;
  Overview overview;
  QuotedSteps quoted_steps;
};

}  // namespace rocmcheck
