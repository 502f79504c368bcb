#include "workloads/device_tests.h"

#include "catalog/error_bands.h"
#include "os/interrupts.h"
#include "workloads/features/features.h"
#include "workloads/memory_tests.h"
#include "workloads/models/functional.h"
#include "workloads/operators/comparison.h"
#include "workloads/operators/replay.h"
#include "workloads/operators/tolerance.h"

namespace rocmcheck {
namespace {

constexpr uint64_t kStandardBudget = 256 << 20;
constexpr uint64_t kLargestMemoryTest = 2ULL << 30U;
constexpr size_t kLargeCase = 4 << 20;
constexpr int kMostLostChildren = 12;

using Passes = std::vector<OperatorResult>;

bool ended_in(MishapKind kind, const Passes& passes) {
  return passes.back().mishap && passes.back().mishap->kind == kind;
}

// A forward pass that is out of bounds stays so, whatever becomes of the backward pass.
bool lacks_only_memory(const Passes& passes) {
  return ended_in(MishapKind::out_of_memory, passes) && passes.front().symptom == Symptom::none;
}

Passes compare_outputs(const ModelOutputs& actual, const ModelOutputs& exact, const Tolerances& tolerances) {
  Passes passes;
  for (const auto& [name, values] : actual) {
    const auto* reference = first_with(exact, &ModelOutputs::value_type::first, name);
    if (reference == nullptr) continue;
    const Bound bound{model_tolerance(values.dtype), tolerance_factor(tolerances, values.dtype)};
    passes.push_back({.operator_ = OperatorName(name), .dtype = values.dtype, .shapes = {values.sizes}});
    compare(values, {reference->second, reference->second.largest_magnitude(), bound}).write_to(passes.back());
  }
  return passes;
}

Phase phase_of(const CaseResult& result) { return result.as<OperatorResult>()->phase; }

class DeviceTests {
 public:
  DeviceTests(Executor& device, Reference& reference, const DevicePlan& plan, const WorkloadEvents& events)
      : device_(device), reference_(reference), request_(reference.request()), plan_(plan), events_(events) {}

  std::vector<CaseResult> run() {
    auto refusal = try_device();
    if (!refusal) refusal = set_budget();
    results_.push_back({case_id(""), FirstOperator{refusal}});
    if (refusal && !was_interrupted()) stopped_by_ = job_.check;
    for (const DeviceJob& job : plan_.jobs) {
      job_ = job;
      ++jobs_begun_;
      has_left_cases_out_ = false;
      if (may_go_on()) run_job();
      if (has_left_cases_out_) results_.push_back({case_id(""), Unfinished{stopped_by_}});
    }
    return std::move(results_);
  }

 private:
  void announce(const std::string& label) const {
    events_.on_case(text("[{}/{}] {}", jobs_begun_, plan_.jobs.size(), label));
  }

  CaseId case_id(const std::string& label) const { return {job_.check, plan_.gpu, label}; }

  bool may_go_on() {
    if (stopped_by_ || was_interrupted()) has_left_cases_out_ = true;
    return !has_left_cases_out_;
  }

  bool begins(const std::string& label) {
    const bool is_wanted = job_.labels.empty() || contains(job_.labels, label);
    if (!is_wanted || !may_go_on()) return false;
    announce(label);
    return true;
  }

  // Whether the result is right is for the sweep to say.
  std::optional<Mishap> try_device() {
    try {
      to_host(call("neg", {device_.put(HostTensor::zeros(DType::float32, {4}))}));
      return std::nullopt;
    } catch (const ExecutorFailed& failed) {
      return failed.mishap;
    }
  }

  // Gives what ended the child, if asking it did.
  std::optional<Mishap> set_budget() {
    if (request_.level < Level::full) return std::nullopt;
    std::optional<uint64_t> free;
    try {
      free = device_.free_memory();
    } catch (const ExecutorFailed& failed) {
      if (failed.mishap.ended_child()) return failed.mishap;
    }
    budget_ = free ? *free / 2 : plan_.memory_bytes.value_or(4 * kStandardBudget) / 4;
    return std::nullopt;
  }

  // Gives whether it was a mere refusal, after which the device still answers. If the device hangs instead, that
  // becomes a part of the mishap.
  bool recover_from(Mishap& mishap) {
    bool still_answers = false;
    plan_.explain(mishap);
    if (mishap.kind == MishapKind::error && !mishap.endangers_gpu()) {
      // After a GPU error, every later call in the same process fails too.
      const auto next = try_device();
      still_answers = !next;
      if (next) device_.drop_child();
      if (next && next->endangers_gpu()) {
        mishap.kind = MishapKind::hang;
        mishap.output.push_back("Then the device hung: " + next->detail);
      }
    }
    const bool may_retry = request_.retry_hangs && !mishap.was_reset_by_windows();
    if ((mishap.endangers_gpu() && !may_retry) || device_.lost_children() > kMostLostChildren) stopped_by_ = job_.check;
    return still_answers;
  }

  void record(const CaseId& id, Passes passes, bool may_be_refused = false) {
    for (OperatorResult& pass : passes) {
      const bool was_refused = pass.mishap && recover_from(*pass.mishap);
      if (was_refused && may_be_refused) {
        pass.mishap->kind = MishapKind::unavailable;
        pass.reproducer.clear();
      }
      results_.push_back({id, std::move(pass)});
      events_.on_result(results_.back());
    }
  }

  Passes replay_within_budget(const Expectation& expectation) {
    if (expectation.device_bytes() <= budget_) return replay(device_, expectation, plan_.least_repeats);
    OperatorResult result = expectation.operation.blank_result(expectation.operation.phase);
    result.mishap = Mishap{MishapKind::out_of_memory, result.operator_.str(),
                           "it needs more than the " + byte_size(budget_) + " that the test may use"};
    return {result};
  }

  void test_shrinking(SweepCase sweep_case) {
    constexpr int kMostHalvings = 3;
    CaseId id = case_id(sweep_case.label());
    const auto whole = reference_.expectation(sweep_case);
    Passes passes = replay_within_budget(whole.get());
    // What went wrong is kept for the search for a cure.
    if (whole.get().device_bytes() > kLargeCase && passes.back().symptom == Symptom::none)
      reference_.done_with(sweep_case, plan_.device_count);
    if (plan_.falls_back_on_math && !sweep_case.backend.empty() && ended_in(MishapKind::unavailable, passes)) {
      sweep_case.backend = "math";
      passes = replay_within_budget(reference_.expectation(sweep_case).get());
    }
    while (lacks_only_memory(passes) && id.halvings < kMostHalvings) {
      sweep_case = sweep_case.shrunk();
      const auto smaller = reference_.expectation(sweep_case);
      if (smaller.get().mishap) break;
      ++id.halvings;
      passes = replay_within_budget(smaller.get());
      for (OperatorResult& pass : passes) pass.observations.push_back("Shrunk to fit in memory: " + sweep_case.call);
    }
    record(id, passes, sweep_case.optional);
  }

  void test_operators_of(const Model& model) {
    const auto first = std::ssize(results_);
    const auto traced = reference_.trace(model);
    for (const Expectation& expectation : traced.get()) {
      const OperatorCase& operation = expectation.operation;
      const bool is_native = !plan_.cpu_half_only || operation.dtype() >= DType::float32;
      if (is_native && begins(operation.label)) record(case_id(operation.label), replay_within_budget(expectation));
    }
    // A wrong forward operator also spoils the backward passes that use it, so it is the one to name.
    std::ranges::stable_sort(results_.begin() + first, results_.end(), {}, phase_of);
  }

  // Operators go first: a hang in one of them has a name, and one in training has only a neighbourhood.
  void test_model(const Model& model) {
    test_operators_of(model);
    const ModelSettings settings = reference_.settings();
    const CaseId id = case_id(whole_model_label(model.name));
    const auto on_cpu = reference_.run(model);
    ModelResult result{.data = model.data != nullptr ? (settings.datasets->*model.data).name : "synthetic"};
    if (!plan_.cpu_half_only && begins(id.label)) {
      const ModelRun on_device = run_model(model, device_, settings);
      result.on_device = on_device.training;
      if (auto& mishap = result.on_device->mishap) recover_from(*mishap);
      record(id, compare_outputs(on_device.outputs, on_cpu.get().outputs, request_.tolerances));
    }
    result.on_cpu = on_cpu.get().training;
    if (job_.labels.empty() || result.on_device) results_.push_back({id, std::move(result)});
  }

  void test_throughput() {
    announce("a large matrix product");
    Throughput throughput{.cpu_gflops = reference_.gflops().get(), .size = kThroughputSize};
    try {
      throughput.device_gflops = measure_gflops(device_);
    } catch (const ExecutorFailed& failed) {
      recover_from(throughput.mishap.emplace(failed.mishap));
    }
    results_.push_back({case_id(""), throughput});
  }

  void test_once(const std::string& label, const std::function<OperatorResult()>& test) {
    if (begins(label)) record(case_id(label), {test()});
  }

  // PyTorch would crash on it, so it is not even tried.
  bool skips_for_lack_of(const std::string& component, const std::string& label, OperatorResult blank) {
    if (!contains(plan_.lacking, component)) return false;
    blank.mishap = Mishap{MishapKind::unavailable, blank.operator_.str(), component + " has no kernels for this GPU"};
    record(case_id(label), {std::move(blank)});
    return true;
  }

  void test_sweep() {
    for (const SweepCase& one : sweep_cases(job_.check.name(), request_.level)) {
      if (begins(one.label()) && !skips_for_lack_of(one.needs, one.label(), one.blank_result())) test_shrinking(one);
    }
  }

  // An error that leaves the device working, such as a missing compiler, is a reason to skip.
  void test_features() {
    for (const FeatureCase& one : features_of(job_.check.name())) {
      if (begins(one.label) && !skips_for_lack_of(one.needs, one.label, one.blank_result()))
        record(case_id(one.label), {test_feature(device_, one, request_)}, true);
    }
  }

  void run_job() {
    const uint64_t seed = request_.seed;
    if (job_.suite == Suite::sweep) {
      test_sweep();
    } else if (job_.suite == Suite::feature) {
      test_features();
    } else if (job_.suite == Suite::model) {
      test_model(model_named(job_.check.name()));
    } else if (job_.suite == Suite::memory) {
      test_once("memory patterns", [&] { return test_memory(device_, std::min(budget_, kLargestMemoryTest), seed); });
    } else if (job_.suite == Suite::allocator) {
      test_once("tensors across allocator churn", [&] { return test_allocator(device_, budget_, seed); });
    } else if (job_.suite == Suite::peer_copies) {
      for (const TorchDevice& peer : plan_.peers)
        test_once(text("copies from {} to {}", device_.device(), peer),
                  [&] { return test_peer_copy(device_, peer, seed); });
    } else {
      test_throughput();
    }
  }

  Executor& device_;
  Reference& reference_;
  const Request& request_;
  const DevicePlan& plan_;
  const WorkloadEvents& events_;
  std::vector<CaseResult> results_;
  DeviceJob job_{"torch.device"_check, Suite::first_operator};
  size_t jobs_begun_ = 0;
  bool has_left_cases_out_ = false;  // Of that job.
  std::optional<CheckId> stopped_by_;
  uint64_t budget_ = kStandardBudget;
};

}  // namespace

std::vector<CaseResult> test_device(Executor& device, Reference& reference, const DevicePlan& plan,
                                    const WorkloadEvents& events) {
  return DeviceTests(device, reference, plan, events).run();
}

}  // namespace rocmcheck
