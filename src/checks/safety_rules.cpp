#include "checks/safety_rules.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

// At a card's emergency temperature, the driver powers the machine off.
double stopping_point(const Temperature& reading) {
  constexpr double kMargin = 5;
  constexpr double kWithoutLimits = 105;  // Where RVS's pulse test fails.
  if (reading.emergency) return *reading.emergency - kMargin;
  return std::min(reading.critical.value_or(kWithoutLimits) + kMargin, kWithoutLimits);
}

std::string sensor_line(const Temperature& reading) {
  return text("{}: {} {:.0f} °C", reading.path, name_of(reading.sensor), reading.celsius);
}

}  // namespace

std::optional<SafetyStop> SafetyRules::see(double seconds, const Sensors& sensors) {
  constexpr double kLongestAtLimit = 30;
  constexpr double kLongestBlind = 1;  // A busy driver refuses a reading now and then.
  for (const Temperature& reading : sensors.temperatures) {
    if (reading.celsius >= stopping_point(reading))
      return SafetyStop{StopReason::near_power_off, seconds,
                        text("{}; a soak stops at {:.0f}", sensor_line(reading), stopping_point(reading))};
  }

  const Temperature* at_limit = first_where(sensors.temperatures, [](const Temperature& reading) {
    return reading.critical && reading.celsius >= *reading.critical;
  });
  if (at_limit == nullptr) {
    last_below_limits_ = seconds;
  } else if (seconds - last_below_limits_ >= kLongestAtLimit) {
    return SafetyStop{StopReason::long_at_limit, seconds,
                      text("{}, at its limit for {:.0f} s", sensor_line(*at_limit), kLongestAtLimit)};
  }

  if (sensors.temperatures.size() >= sensors_at_start_) last_with_all_sensors_ = seconds;
  if (seconds - last_with_all_sensors_ < kLongestBlind) return std::nullopt;
  return SafetyStop{
      StopReason::lost_sensor, seconds,
      text("{} of its {} temperatures can still be read", sensors.temperatures.size(), sensors_at_start_)};
}

std::optional<SafetyStop> SafetyRules::see(double seconds, const ErrorCounters& errors) const {
  Strings risen;
  const auto compare = [&](const std::string& what, uint64_t before, uint64_t now) {
    if (now > before) risen.push_back(text("{} rose from {} to {}", what, before, now));
  };
  for (const ErrorCount& now : errors.blocks) {
    const ErrorCount* before = first_with(errors_at_start_.blocks, &ErrorCount::file, now.file);
    if (before == nullptr) continue;
    compare(text("ras/{}: ue", now.file), before->uncorrectable, now.uncorrectable);
    compare(text("ras/{}: de", now.file), before->deferred, now.deferred);
  }
  if (errors.bad_pages && errors_at_start_.bad_pages)
    compare("the bad pages", errors_at_start_.bad_pages->total(), errors.bad_pages->total());
  if (risen.empty()) return std::nullopt;
  return SafetyStop{StopReason::new_errors, seconds, join(risen, "; ")};
}

}  // namespace rocmcheck
