#include "engine/soak_log.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

// Of two samples that become one, the hotter matters more.
void merge_into(SoakSample& kept, SoakSample other) {
  other.seconds = kept.seconds;
  if (other.celsius > kept.celsius) kept = other;
}

}  // namespace

SoakLog::SoakLog(std::vector<SoakedDevice> devices) : devices_(std::move(devices)), latest_(devices_.size()) {}

void SoakLog::begin() {
  const std::scoped_lock lock(mutex_);
  clock_ = {};
}

double SoakLog::seconds() const {
  const std::scoped_lock lock(mutex_);
  return clock_.elapsed().count();
}

Soak SoakLog::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return {clock_.elapsed().count(), devices_};
}

void SoakLog::spare(size_t device) {
  const std::scoped_lock lock(mutex_);
  devices_[device].was_spared = true;
}

void SoakLog::add(size_t device, const LoadTally& slice) {
  if (slice.results == 0) return;
  const std::scoped_lock lock(mutex_);
  std::vector<LoadTally>& loads = devices_[device].loads;
  LoadTally* tally = first_with(loads, &LoadTally::load, slice.load);
  if (tally == nullptr) tally = &loads.emplace_back(LoadTally{slice.load});
  tally->results += slice.results;
  tally->flops += slice.flops;
  tally->seconds += slice.seconds;
  latest_[device].gflops.reset();
  if (is_steady_product(slice.load)) latest_[device].gflops = slice.gflops();
}

void SoakLog::add_unrepeatable(size_t device, Load load) {
  const std::scoped_lock lock(mutex_);
  add_once(devices_[device].unrepeatable, load);
}

// A long soak keeps ever fewer of its samples, so that neither the memory nor the report grows without end.
void SoakLog::add_sample(size_t device, SoakSample sample) {
  constexpr size_t kMostSamples = 1200;
  const std::scoped_lock lock(mutex_);
  std::vector<SoakSample>& samples = devices_[device].samples;
  Latest& latest = latest_[device];
  sample.gflops = latest.gflops;
  if (!samples.empty() && sample.seconds - samples.back().seconds < latest.sample_spacing) {
    merge_into(samples.back(), sample);
    return;
  }
  if (samples.size() == kMostSamples) {
    for (size_t i = 0; i < kMostSamples / 2; ++i) {
      samples[i] = samples[2 * i];
      merge_into(samples[i], samples[(2 * i) + 1]);
    }
    samples.resize(kMostSamples / 2);
    latest.sample_spacing = (sample.seconds / static_cast<double>(samples.size())) - 0.5;
  }
  samples.push_back(sample);
}

void SoakLog::note_temperature(size_t device, std::optional<double> celsius) {
  const std::scoped_lock lock(mutex_);
  latest_[device].celsius = celsius;
}

void SoakLog::finish(size_t device) {
  const std::scoped_lock lock(mutex_);
  devices_[device].is_finished = true;
}

void SoakLog::fail(size_t device, SoakError error) {
  const std::scoped_lock lock(mutex_);
  error.seconds = clock_.elapsed().count();
  error.celsius = latest_[device].celsius;
  if (!devices_[device].error) devices_[device].error = error;
  // A device that only lacks memory, or that was killed from outside, is no reason for the others to stop.
  if (!first_error_ && (error.fault || error.mishap.value().is_fault())) first_error_ = error;
}

void SoakLog::stop(size_t device, SafetyStop reason) {
  stop_.request_stop();
  const std::scoped_lock lock(mutex_);
  reason.celsius = latest_[device].celsius;
  if (!devices_[device].stop) devices_[device].stop = std::move(reason);
}

std::optional<SoakError> SoakLog::first_error() const {
  const std::scoped_lock lock(mutex_);
  return first_error_;
}

std::string SoakLog::progress_line(double total_seconds) const {
  const std::scoped_lock lock(mutex_);
  uint64_t results = 0;
  for (const SoakedDevice& device : devices_) results += device.results();
  std::optional<double> hottest;
  double gflops = 0;
  for (const Latest& latest : latest_) {
    hottest = std::max(hottest, latest.celsius);
    gflops += latest.gflops.value_or(0);
  }
  std::string line = text("Soak: {} of {}, {} results checked", duration_text(clock_.elapsed().count()),
                          duration_text(total_seconds), results);
  if (hottest) line += text(", {:.0f} C", *hottest);
  if (gflops > 0) line += text(", {:.3g} TFLOP/s", gflops / 1e3);
  return line;
}

}  // namespace rocmcheck
