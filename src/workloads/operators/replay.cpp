#include "workloads/operators/replay.h"

#include "workloads/models/functional.h"
#include "workloads/operators/comparison.h"
#include "workloads/operators/reproducer.h"

namespace rocmcheck {
namespace {

// The device makes the numbers, so only the way back can spoil them.
bool downloads_work(Executor& device, size_t bytes) {
  const auto count = static_cast<int64_t>(std::max<size_t>(bytes / sizeof(int32_t), 1));
  const std::string literals =
      text("{}, {}, null, {}", count, Argument(DType::int32).literal, Argument::device(device.device()).literal);
  const HostTensor made = device.get(device.call({"arange", literals}, {}).front());
  return made.bytes == HostTensor::generate(DType::int32, {count}, [](size_t i) { return i; }).bytes;
}

void blame_copy(Executor& device, const HostTensor& sent, OperatorResult& result) {
  constexpr int kTries = 4;
  result.operator_ = text("aten::{}", kRoundTrip);
  result.phase = Phase::copy;
  result.symptom = Symptom::bad_upload;
  for (int i = 0; i < kTries; ++i) {
    if (!downloads_work(device, sent.bytes.size())) result.symptom = Symptom::bad_download;
  }
}

// A caching allocator hands the block that was freed last to the next tensor of its size.
void soil_free_memory(Executor& device, const std::vector<HostTensor>& like) {
  Tensors blocks;
  for (HostTensor filler : like) {
    filler.strides.clear();
    std::ranges::fill(filler.bytes, filler.dtype == DType::bool_ ? '\0' : kSentinelByte);
    blocks.push_back(device.put(filler));
  }
}

class Replay {
 public:
  Replay(Executor& device, const Expectation& expectation) : device_(&device), expectation_(&expectation) {}

  std::vector<OperatorResult> run(int repeats) {
    std::vector<OperatorResult> results = {operation().blank_result(operation().phase)};
    if (operation().upstream) results.push_back(operation().blank_result(Phase::backward));
    std::vector<Comparison> worst(results.size());
    for (int repeat = 0; repeat < repeats; ++repeat) {
      const Outputs outputs = evaluate(*device_, operation());
      for (size_t pass = 0; pass < results.size(); ++pass) {
        if (outputs.mishap && (pass == 1 || outputs.forward.empty())) return ended_by(*outputs.mishap, pass, results);
        const Comparison comparison = judge(outputs, pass);
        if (repeat == 0 || comparison.is_worse_than(worst[pass])) worst[pass] = comparison;
        worst[pass].write_to(results[pass]);
        if (comparison.grade != Grade::wrong) continue;
        results.resize(pass + 1);
        investigate(outputs, pass, repeat > 0, results.back());
        return results;
      }
    }
    return results;
  }

 private:
  const OperatorCase& operation() const { return expectation_->operation; }

  Comparison judge(const Outputs& outputs, size_t pass) {
    if (const auto& distribution = operation().draws_from) {
      const auto previous = std::exchange(last_draw_, outputs.forward.front());
      return compare_draws(outputs.forward.front(), previous ? &*previous : nullptr, *distribution);
    }
    return pass == 0 ? compare_forward(outputs, *expectation_) : compare_backward(outputs, *expectation_);
  }

  std::vector<OperatorResult> ended_by(const Mishap& mishap, size_t pass, std::vector<OperatorResult> results) const {
    results.resize(pass + 1);
    OperatorResult& result = results.back();
    result.mishap = mishap;
    result.grade = operation().optional && mishap.kind == MishapKind::error ? Grade::skipped : grade_of_mishap(mishap);
    if (mishap.step == text("aten::{}", kRoundTrip) && pass == 0) {
      result.operator_ = mishap.step;
      result.phase = Phase::copy;
    }
    if (result.grade == Grade::wrong) result.reproducer = reproducer_for(operation(), result, device_->device());
    return results;
  }

  bool is_bad_copy(OperatorResult& result) const {
    for (const Input& input : operation().inputs) {
      if (operation().phase == Phase::copy || device_->get(device_->put(input.values)).bytes != input.values.bytes) {
        blame_copy(*device_, input.values, result);
        return true;
      }
    }
    return false;
  }

  void try_again(const Outputs& wrong, size_t pass, bool was_right_before, OperatorResult& result) {
    constexpr int kTries = 3;
    bool varies = was_right_before;
    bool left_sentinel = false;
    for (int i = 0; i < kTries; ++i) {
      soil_free_memory(*device_, pass == 0 ? wrong.forward : wrong.backward);
      const Outputs again = evaluate(*device_, operation());
      if (again.mishap) throw ExecutorFailed{*again.mishap};
      const Comparison comparison = judge(again, pass);
      varies = varies || comparison.grade == Grade::right;
      left_sentinel = left_sentinel || comparison.symptom == Symptom::never_written;
    }
    if (left_sentinel) result.symptom = Symptom::never_written;
    if (varies) result.symptom = Symptom::varies;
  }

  void investigate(const Outputs& wrong, size_t pass, bool was_right_before, OperatorResult& result) {
    try {
      if (!is_bad_copy(result)) try_again(wrong, pass, was_right_before, result);
    } catch (const ExecutorFailed& failed) {
      if (result.phase == Phase::copy) result.symptom = Symptom::bad_copy;
      if (failed.mishap.ended_child()) result.mishap = failed.mishap;
    }
    result.reproducer = reproducer_for(operation(), result, device_->device());
  }

  Executor* device_;
  const Expectation* expectation_;
  std::optional<HostTensor> last_draw_;
};

}  // namespace

Grade grade_of_mishap(const Mishap& mishap) {
  if (mishap.kind == MishapKind::slow_compile) return Grade::undecided;
  return mishap.is_fault() ? Grade::wrong : Grade::skipped;
}

std::vector<OperatorResult> replay(Executor& device, const Expectation& expectation, int least_repeats) {
  const OperatorCase& operation = expectation.operation;
  if (!expectation.mishap)
    return Replay(device, expectation).run(std::max({operation.repeats, least_repeats, operation.draws_from ? 2 : 1}));
  OperatorResult result = operation.blank_result(operation.phase);
  const bool is_fault = grade_of_mishap(*expectation.mishap) != Grade::skipped && !operation.optional;
  result.grade = is_fault ? Grade::undecided : Grade::skipped;
  result.observations = {"The CPU gave no reference: " + expectation.mishap->detail};
  return {result};
}

}  // namespace rocmcheck
