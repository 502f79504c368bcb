#include "engine/soak_guard.h"

#include <cmath>

#include "base/lists.h"
#include "probes/health.h"
#include "probes/kernel_log.h"

namespace rocmcheck {

SoakGuard::SoakGuard(SoakLog& log) : log_(log), kernel_log_(read_kernel_log(*host_)) {}

bool SoakGuard::watch(size_t device, const PciDevice* card) {
  if (card == nullptr) {
    watched_.push_back({device, nullptr, {{}, {}}});
    return false;
  }
  const Sensors sensors = read_sensors(*host_, card->path);
  watched_.push_back({device, card, {sensors, read_error_counters(*host_, card->path)}});
  return sensors.hottest().has_value();
}

void SoakGuard::look() {
  const double seconds = log_.seconds();
  const bool is_sample_due = seconds >= next_sample_;
  for (Watched& one : watched_) {
    const Sensors sensors = one.card != nullptr ? read_sensors(*host_, one.card->path) : Sensors{};
    log_.note_temperature(one.device, sensors.hottest());
    auto stop = one.rules.see(seconds, sensors);
    // The counters take the driver longer.
    if (!stop && is_sample_due && one.card != nullptr)
      stop = one.rules.see(seconds, read_error_counters(*host_, one.card->path));
    if (stop) log_.stop(one.device, *stop);
    if (stop || is_sample_due)
      log_.add_sample(one.device, {seconds, sensors.hottest(), sensors.watts, sensors.megahertz});
  }
  if (!is_sample_due) return;
  look_for_reset();
  next_sample_ = std::floor(seconds) + 1;
}

void SoakGuard::look_for_reset() {
  if (!kernel_log_) return;
  const auto now = read_kernel_log(*host_);
  if (!now) return;
  for (const LogLine& line : lines_since(*kernel_log_, *now)) {
    if (!has_text(line.content, "GPU reset")) continue;
    for (const Watched& one : watched_) {
      if (one.card != nullptr && has_text(line.content, one.card->address.str()))
        log_.stop(one.device, {StopReason::reset, log_.seconds(), "Kernel log: " + line.content});
    }
  }
  kernel_log_ = now;
}

}  // namespace rocmcheck
