#include "engine/build_report.h"

#include "checks/evaluate.h"

namespace rocmcheck {
namespace {

GpuEntry describe_gpu(const Context& context, const Gpu& gpu) {
  const auto spelled = [](const std::optional<GfxTarget>& target) {
    return target ? std::optional(target->str()) : std::nullopt;
  };
  GpuEntry entry{.index = gpu.index,
                 .name = gpu.name,
                 .pci = gpu.pci,
                 .partition = gpu.partition,
                 .target = spelled(gpu.target),
                 .effective_target = spelled(context.judged_target(gpu.index))};
  const auto number = device_number(context.facts, context.remedied, gpu.index);
  if (number && context.remedied.devices_open) entry.torch_device = text("cuda:{}", *number);
  entry.memory_bytes = gpu.memory_bytes();
  if (gpu.node) entry.kfd_node = gpu.node->number;
  if (gpu.device) {
    entry.celsius = gpu.device->celsius;
    entry.watts = gpu.device->watts;
  }
  const auto& hip = context.facts.measured.hip;
  if (!entry.memory_bytes && number && hip && *number < hip->gpus.size())
    entry.memory_bytes = hip->gpus[*number].memory_bytes;
  return entry;
}

std::vector<PredictedDevice> predicted_devices(const RuntimeView& view) {
  if (!view.devices_open || !view.overrides_parse) return {};
  return mapped(view.hip, [&](int gpu) { return PredictedDevice{gpu, view.targets.at(gpu).str()}; });
}

std::vector<CoverageEntry> coverage_table(const Context& context) {
  std::vector<CoverageEntry> table;
  std::vector<GfxTarget> done;
  for (const int index : context.chosen) {
    const auto target = context.judged_target(index);
    if (!target || contains(done, *target)) continue;
    done.push_back(*target);
    const LoaderDevice device =
        loader_device(context.facts, context.facts.gpu(index), *target, context.remedied_environment);
    for (const Component& component : context.software.components) {
      const Coverage coverage = coverage_of(component, device);
      table.push_back({component.name, coverage.part->path, target->str(), coverage.state});
    }
  }
  return table;
}

TrainingEntry describe_training(const Training& training) {
  return {training.accuracy,           training.loss,       training.seconds,
          training.recounted_accuracy, training.prediction, training.batch_accuracy};
}

WorkloadEntry describe_workload(const Facts& facts, const DeviceRun& run, const WorkloadResult& workload) {
  WorkloadEntry entry{workload.name,
                      run.gpu,
                      run.device,
                      workload.data,
                      !facts.remedy.change.empty(),
                      describe_training(workload.on_cpu)};
  if (workload.on_device) entry.on_gpu = describe_training(*workload.on_device);
  const OperatorResult* first = first_mismatch(workload.operators);
  if (first == nullptr || first->grade == Grade::undecided) return entry;
  entry.first_mismatch = Mismatch{first->operator_, first->phase, first->dtype, first->shapes};
  if (first->symptom == Symptom::none) return entry;
  entry.first_mismatch->error = first->error;
  entry.first_mismatch->tolerance = first->tolerance;
  return entry;
}

bool ran_well(const std::vector<Finding>& findings, std::string_view glob) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    return matches_glob(glob, finding.id) && finding.status == Status::pass;
  });
}

EnvironmentEntry describe_environment(const Context& context, const std::vector<Finding>& findings) {
  const Remedy& remedy = context.facts.remedy;
  const Cure cure = remedy.cure.value_or(Cure{});
  EnvironmentChange change = remedy.change.then(cure.found.value_or(EnvironmentChange{}));
  std::erase_if(change.unset, [&](const std::string& name) { return !context.environment.contains(name); });
  EnvironmentEntry entry{change.set, change.unset};
  const bool kernel_failed =
      std::ranges::any_of(context.faults, [](const Fault& fault) { return fault.check.starts_with("runtime."); });
  if (cure.found || (ran_well(findings, "runtime.kernel") && !kernel_failed)) entry.verified = Verified::kernel;
  const bool on_gpu = !context.is_cpu_half() && context.facts.request.torch_device != "cpu";
  if (cure.found ? cure.ran_workloads
                 : context.faults.empty() && context.facts.complete && on_gpu && ran_well(findings, "workload.*"))
    entry.verified = Verified::workloads;
  return entry;
}

}  // namespace

Report build_report(Facts facts, const Selection& selection, Subject subject) {
  Report report;
  report.facts = std::move(facts);
  const Context context(report.facts);
  const Request& request = report.facts.request;
  report.subject = std::move(subject);
  report.run = {report.facts.started, request.level, request.seed, report.facts.complete};
  report.findings = evaluate_checks(report.facts, selection, true).findings;
  report.gpus = mapped(report.facts.gpus, [&](const Gpu& gpu) { return describe_gpu(context, gpu); });
  report.predicted_devices = predicted_devices(context.as_given);
  report.environment = describe_environment(context, report.findings);
  report.coverage = coverage_table(context);
  for (const DeviceRun& run : report.facts.measured.runs) {
    for (const WorkloadResult& workload : run.workloads) {
      const auto is_reported = [&](const Finding& finding) { return finding.id == "workload." + workload.name; };
      if (std::ranges::any_of(report.findings, is_reported))
        report.workloads.push_back(describe_workload(report.facts, run, workload));
    }
  }
  if (report.facts.image) report.target_bytes = report.facts.image->target_bytes;
  report.tally();
  return report;
}

}  // namespace rocmcheck
