#include "workloads/soak/soaker.h"

#include <cmath>

#include "workloads/executors/script.h"

namespace rocmcheck {
namespace {

constexpr const char* kLoadsScript = "src/workloads/soak/loads.py";

struct LoadAnswer {
  int64_t size = 0;
  uint64_t results = 0;
  double flops = 0;
  double seconds = 0;
  std::optional<std::string> fault;
  ROCMCHECK_FIELDS(size, results, flops, seconds, fault)
};

SoakSlice as_slice(Load load, const LoadAnswer& answer) {
  return {{load, answer.results, answer.flops, answer.seconds},
          parse_enum<SoakFault>(answer.fault.value_or("")),
          answer.fault == "unrepeatable"};
}

// Bursts are for the power supply, and the narrowest dtype draws the most.
Load product_of(Load load) { return load == Load::bursts ? Load::float16 : load; }

std::string step_of(Load load) { return is_steady_product(load) ? name_of(load) + " products" : name_of(load); }

}  // namespace

Soaker::Soaker(Command python, TorchDevice device, Seconds limit)
    : executor_(std::move(python), std::move(device), limit), limit_(limit) {}

void Soaker::wake(uint64_t seed) {
  Script{executor_, kLoadsScript}.call("start", {{"name", executor_.device().str()}, {"seed", seed}}, "starting",
                                       limit_);
}

SoakSlice Soaker::choose_size(Load product) {
  try {
    const auto answer = Script{executor_, kLoadsScript}.call<LoadAnswer>("choose_size", {{"dtype", name_of(product)}},
                                                                         step_of(product), limit_);
    const SoakSlice slice = as_slice(product, answer);
    if (!slice.is_unrepeatable) sizes[product] = answer.size;
    return slice;
  } catch (const ExecutorFailed& failed) {
    if (failed.mishap.kind != MishapKind::unavailable) throw;
    return {{product}};
  }
}

void Soaker::claim_memory(double share) {
  Script{executor_, kLoadsScript}.call("claim_memory", {{"share", share}}, "filling the memory", limit_);
}

bool Soaker::has(Load load) const { return load > Load::bursts || sizes.contains(product_of(load)); }

SoakSlice Soaker::work(Load load) {
  constexpr double kSliceSeconds = 0.25;
  const Script script{executor_, kLoadsScript};
  if (std::exchange(current_, load) != load) {
    const Load product = product_of(load);
    const int64_t size = sizes.contains(product) ? sizes.at(product) : 0;
    const auto fault = script.call<std::optional<std::string>>(
        "begin", {{"load", name_of(load)}, {"dtype", name_of(product)}, {"size", size}}, step_of(load), limit_);
    if (fault == "unrepeatable") sizes.erase(product);
    if (fault) return as_slice(load, {.fault = fault});
  }
  return as_slice(load, script.call<LoadAnswer>("work", {{"seconds", kSliceSeconds}}, step_of(load), limit_ / 2));
}

SoakSlice Soaker::read_back_memory() {
  return as_slice(Load::memory,
                  Script{executor_, kLoadsScript}.call<LoadAnswer>("read_back_memory", {}, "memory", limit_));
}

Load load_due(double seconds, double total_seconds) {
  constexpr double kLongestCycle = 60;
  const std::vector<std::pair<Load, double>> shares = {{Load::float16, 0.2}, {Load::bfloat16, 0.2},
                                                       {Load::float32, 0.2}, {Load::float64, 0.1},
                                                       {Load::bursts, 0.1},  {Load::memory, 0.15}};
  const double cycle = std::min(total_seconds, kLongestCycle);
  double into_cycle = std::fmod(seconds, cycle) / cycle;
  for (const auto& [load, share] : shares) {
    into_cycle -= share;
    if (into_cycle < 0) return load;
  }
  return Load::copies;
}

}  // namespace rocmcheck
