#include "checks/judge.h"

#include "catalog/releases.h"
#include "checks/applications.h"
#include "checks/evaluate.h"
#include "checks/grading.h"
#include "checks/group_review.h"
#include "checks/kernels.h"
#include "checks/overview.h"
#include "checks/requirements.h"
#include "checks/review.h"
#include "checks/verdict.h"
#include "model/platform.h"
#include "model/record.h"

namespace rocmcheck {
namespace {

GpuEntry describe_gpu(const Context& context, const Gpu& gpu) {
  GpuEntry entry{.index = gpu.index,
                 .name = gpu.name,
                 .pci = gpu.pci,
                 .partition = gpu.partition,
                 .memory_bytes = gpu.memory_bytes()};
  if (gpu.target) entry.target = gpu.target->str();
  if (const auto target = context.judged_target(gpu.index)) entry.effective_target = target->str();
  if (gpu.node) entry.kfd_node = gpu.node->number;
  if (gpu.device) {
    const Sensors& sensors = gpu.device->health.sensors;
    if (!sensors.temperatures.empty()) entry.celsius = sensors.temperatures.front().celsius;
    entry.watts = sensors.watts;
  }
  const auto number = context.number_of(gpu.index);
  if (!number) return entry;
  if (context.remedied.devices_open) entry.torch_device = TorchDevice{"cuda", number};
  const auto& hip = context.run.hip;
  if (!entry.memory_bytes && hip && number->value < std::ssize(hip->gpus))
    entry.memory_bytes = hip->gpus[static_cast<size_t>(number->value)].memory_bytes;
  return entry;
}

std::vector<PredictedDevice> predicted_devices(const RuntimeView& view) {
  if (!view.devices_open || !view.overrides_parse) return {};
  return mapped(view.hip, [&](GpuIndex gpu) { return PredictedDevice{gpu, view.targets.at(gpu).str()}; });
}

TrainingEntry describe_training(const Training& training) {
  return {.accuracy = training.accuracy,
          .loss = training.loss,
          .seconds = training.seconds,
          .recounted_accuracy = training.recounted_accuracy,
          .prediction = training.prediction,
          .batch_accuracy = training.batch_accuracy};
}

std::optional<Mismatch> describe_mismatch(const Context& context, const CaseId& model) {
  const Tolerances& tolerances = context.request.tolerances;
  const auto results = graded_results(context.run, {model.check, model.gpu}, tolerances);
  const Graded* first = first_mismatch(results);
  if (first == nullptr || first->grade == Grade::undecided) return std::nullopt;
  const OperatorResult& result = *first->result->as<OperatorResult>();
  Mismatch mismatch{result.operator_, result.phase, result.dtype, result.shapes};
  const bool gave_values = !result.mishap || result.symptom != Symptom::none;
  if (gave_values) {
    mismatch.error = result.error;
    mismatch.tolerance = bound_of(result, tolerances);
  }
  return mismatch;
}

std::vector<WorkloadEntry> describe_workloads(const Context& context, const std::vector<Finding>& findings) {
  std::vector<WorkloadEntry> entries;
  for (const CaseResult& result : context.run.results) {
    const auto* model = result.as<ModelResult>();
    if (model == nullptr || first_with(findings, &Finding::id, result.id.check) == nullptr) continue;
    WorkloadEntry entry{.name = result.id.check.name(),
                        .gpu = result.id.gpu,
                        .device = context.run.device_of(result.id.gpu),
                        .data = model->data,
                        .remedied = !context.change.empty(),
                        .on_cpu = describe_training(model->on_cpu),
                        .first_mismatch = describe_mismatch(context, result.id)};
    if (model->on_device) entry.on_gpu = describe_training(*model->on_device);
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::vector<CollectiveEntry> describe_collectives(const Collectives* collectives) {
  if (collectives == nullptr || collectives->trials.empty() || collectives->trials.front().ranks.empty()) return {};
  const GroupTrial& whole = collectives->trials.front();
  std::vector<CollectiveEntry> entries;
  for (const CollectiveTally& tally : whole.ranks.front().tallies) {
    if (prove_collective(whole, tally.operation) != Proof::passed) continue;
    const CollectiveTally slowest = slowest_tally(whole, tally.operation);
    entries.push_back(
        {check_of(tally.operation), whole.seats.size(), slowest.largest_bytes, slowest.bus_bytes_per_second});
  }
  return entries;
}

std::vector<SoakEntry> describe_soak(const Soak* soak) {
  if (soak == nullptr) return {};
  return mapped(soak->devices, [&](const SoakedDevice& device) {
    SoakEntry entry{device.gpu, device.device, soak->seconds, device.is_finished, device.results(), device.hottest()};
    for (const LoadTally& tally : device.loads) {
      if (is_steady_product(tally.load)) entry.gflops[name_of(tally.load)] = tally.gflops();
    }
    if (device.stop) entry.first_error = {device.stop->seconds, device.stop->celsius};
    if (device.error) entry.first_error = {device.error->seconds, device.error->celsius};
    return entry;
  });
}

}  // namespace

Report judge(std::shared_ptr<const Record> record, const Selection& selection, Subject subject) {
  const Context context(*record, selection.policy);
  Evaluation evaluation = evaluate_checks(context, selection);
  Report report;
  const Horizon& horizon = catalog_horizon();
  report.knowledge = {horizon.date, horizon.newest_rocm.str(),
                      context.rocm && context.rocm->series() > horizon.newest_rocm};
  report.subject = std::move(subject);
  report.run = {record->started, context.request.level, context.request.seed, context.is_complete};
  report.findings = std::move(evaluation.findings);
  report.environment = working_environment(context, selection, report.findings);
  add_applications(*record, selection, report);
  report.findings = with_requirements(std::move(report.findings), context, selection);
  report.verdict = verdict_of(report.findings);
  report.summary = summary_of(report.findings);
  report.gpus = mapped(context.gpus, [&](const Gpu& gpu) { return describe_gpu(context, gpu); });
  report.predicted_devices = predicted_devices(context.as_given);
  report.coverage = coverage_table(context);
  report.workloads = describe_workloads(context, report.findings);
  report.collectives = describe_collectives(context.review->collectives);
  report.soak = describe_soak(context.review->soak);
  if (context.image != nullptr) report.target_bytes = context.image->target_bytes;
  report.overview = overview_of(*record);
  report.quoted_steps = std::move(evaluation.quoted_steps);
  report.record = std::move(record);
  return report;
}

}  // namespace rocmcheck
