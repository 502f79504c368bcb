#include "workloads/reference.h"

#include "workloads/memory_tests.h"
#include "workloads/operators/trace.h"

namespace rocmcheck {
namespace {

// The CPU is not under test, and a slow one is no fault.
constexpr int kPatience = 10;

Command without_gpus(Command command) {
  for (const char* filter : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) command.environment[filter] = "-1";
  return command;
}

}  // namespace

Reference::Reference(Command command, const Request& request, const Datasets& datasets)
    : request_(request),
      datasets_(&datasets),
      cpu_(without_gpus(std::move(command)), TorchDevice{}, Seconds(request.timeout * kPatience)),
      worker_([this] { serve(); }) {}

Reference::~Reference() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  worker_.join();
}

void Reference::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (closing_) return;
    const auto work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    work();
  }
}

template <class T, class Work>
Promised<T> Reference::order(std::map<std::string, Promised<T>>& ordered, const std::string& key, Work work) {
  const std::scoped_lock lock(mutex_);
  if (!ordered.contains(key)) {
    const auto task = std::make_shared<std::packaged_task<T()>>(std::move(work));
    ordered[key] = task->get_future();
    queue_.emplace_back([task] { (*task)(); });
    changed_.notify_one();
  }
  return ordered.at(key);
}

void Reference::prepare_sweep(const std::string& group) {
  for (const SweepCase& sweep_case : sweep_cases(group, request_.level)) expectation(sweep_case);
}

void Reference::prepare_model(const Model& model) {
  trace(model);
  run(model);
}

Promised<Expectation> Reference::expectation(const SweepCase& sweep_case) {
  return order(expectations_, sweep_case.label(),
               [this, sweep_case] { return work_out(cpu_, sweep_case.draw(request_.seed), request_); });
}

void Reference::done_with(const SweepCase& sweep_case, size_t devices) {
  const std::scoped_lock lock(mutex_);
  if (++uses_[sweep_case.label()] % devices == 0) expectations_.erase(sweep_case.label());
}

Promised<ModelRun> Reference::run(const Model& model) {
  return order(runs_, model.name, [this, model] {
    ModelSettings on_cpu = settings();
    on_cpu.is_reference = true;
    return run_model(model, cpu_, on_cpu);
  });
}

Promised<std::vector<Expectation>> Reference::trace(const Model& model) {
  return order(traces_, model.name, [this, model] {
    Trace trace(model.name);
    ModelSettings traced = settings();
    traced.is_reference = true;
    traced.observer = &trace;
    std::vector<Expectation> expectations;
    // The full run meets the same failure, and reports it.
    if (run_model(model, cpu_, traced).training.mishap) return expectations;
    for (const DType dtype : model.dtypes) {
      for (OperatorCase& operation : trace.cases(dtype))
        expectations.push_back(work_out(cpu_, std::move(operation), request_));
    }
    return expectations;
  });
}

Promised<double> Reference::gflops() {
  return order(speeds_, "float32", [this] {
    try {
      return measure_gflops(cpu_);
    } catch (const ExecutorFailed&) {
      return 0.0;
    }
  });
}

}  // namespace rocmcheck
