// Temperatures, throttling and power caps.

#include "checks/areas.h"
#include "checks/cards.h"

namespace rocmcheck {
namespace {

Manual mend_cooling() {
  return {
      "See to the cooling: the fans, dust, the temperature of the air at the inlet, and the seating of the heat sink."};
}

std::string temperature_evidence(const Temperature& reading) {
  std::string line = text("{}: {} {:.0f} °C", reading.path, name_of(reading.sensor), reading.celsius);
  if (reading.critical) line += text(", limit {:.0f}", *reading.critical);
  if (reading.emergency) line += text(", power-off at {:.0f}", *reading.emergency);
  return line;
}

// A card holds itself at its limit by throttling. Past it, that no longer suffices.
Status status_of_heat(const Temperature& reading) {
  const auto limit = reading.critical ? reading.critical : reading.emergency;
  constexpr double kHotForAnyCard = 105;
  if (!limit) return reading.celsius > kHotForAnyCard ? Status::warn : Status::pass;
  if (reading.celsius < *limit) return Status::pass;
  return reading.celsius > *limit ? Status::fail : Status::warn;
}

bool is_hot_though_idle(const Context& context) {
  constexpr double kHotWhenIdle = 85;
  const Health& health = context.device().health;
  return rating_of(context.gpu()).datacentre && health.busy_percent == 0U && health.sensors.hottest() >= kHotWhenIdle;
}

struct Throttling {
  Strings for_heat;
  Strings for_power;
};

Throttling throttling_now(uint64_t flags, const Gpu& gpu) {
  constexpr uint64_t kPowerAndCurrent = 0x00ff'00ffU;
  constexpr uint64_t kJunction = uint64_t{1} << 36U;
  uint64_t heat = uint64_t{0xffff} << 32U;
  // RDNA 3 and 4 set that bit when idle and cool (rocm-systems#11781).
  if (gpu.target && matches_glob("gfx1???", gpu.target->str()) && !gpu.target->str().starts_with("gfx10"))
    heat &= ~kJunction;
  Throttling found;
  const std::string line = text("its throttle status is {:#x}", flags);
  if ((flags & heat) != 0) found.for_heat.push_back(line);
  if ((flags & kPowerAndCurrent) != 0) found.for_power.push_back(line);
  return found;
}

Throttling throttling_so_far(const ThrottleTicks& ticks) {
  constexpr double kNotableShare = 0.01;
  const auto note = [&](Strings& lines, uint64_t count, const char* reason) {
    const double share = static_cast<double>(count) / static_cast<double>(ticks.all);
    // The counter of all ticks is the first to wrap around.
    if (share >= kNotableShare && share <= 1)
      lines.push_back(text("throttled {:.0f} % of the time for {}", 100 * share, reason));
  };
  Throttling found;
  note(found.for_heat, ticks.socket_heat, "the chip's heat");
  note(found.for_heat, ticks.memory_heat, "the memory's heat");
  note(found.for_heat, ticks.regulator_heat, "the voltage regulators' heat");
  note(found.for_heat, ticks.by_board, "the board's alarm (PROCHOT)");
  note(found.for_power, ticks.power, "power");
  return found;
}

}  // namespace

Outcome check_temperature(const Context& context) {
  const PciDevice& device = context.device();
  if (device.is_asleep) return pass("The GPU is asleep, and was not woken to read its sensors");
  const std::vector<Temperature>& readings = device.health.sensors.temperatures;
  if (readings.empty()) return not_applicable();

  const Temperature worst = std::ranges::max(
      readings, {}, [](const Temperature& reading) { return std::pair(status_of_heat(reading), reading.celsius); });
  const std::string said = text("The GPU's {} is at {:.4g} °C", name_of(worst.sensor), worst.celsius);
  Outcome found = pass("The GPU's temperature is within its limits");
  if (!worst.critical && !worst.emergency) found = pass("The GPU has a temperature, and states no limit for it");
  if (is_hot_though_idle(context)) found = warn("{} while it is idle", said);
  if (status_of_heat(worst) == Status::warn) found = warn("{}, as hot as it should ever get", said);
  if (status_of_heat(worst) == Status::fail) found = fail("{}, past its limit", said);
  if (found.finding.status != Status::pass) found.fix(mend_cooling());
  return if_in_use(context, found.evidence_lines(mapped(readings, temperature_evidence)));
}

Outcome check_throttling(const Context& context) {
  const PciDevice& device = context.device();
  const GpuMetrics& metrics = device.health.metrics;
  if (!metrics.throttle_flags && !metrics.throttle_ticks) return not_applicable();
  const Throttling found = metrics.throttle_ticks ? throttling_so_far(*metrics.throttle_ticks)
                                                  : throttling_now(*metrics.throttle_flags, context.gpu());
  const auto evidence = [&](const Strings& lines) {
    return text("{}/gpu_metrics: {}", device.path, join(lines, "; "));
  };

  if (!found.for_heat.empty() && context.gpu().integrated)
    return pass("The GPU slows down for heat, as integrated ones do under load")
        .evidence("{}", evidence(found.for_heat));
  if (!found.for_heat.empty())
    return warn("The GPU slows down for heat").evidence("{}", evidence(found.for_heat)).fix(mend_cooling());
  if (!found.for_power.empty())
    return pass("The GPU is held to its power limit, as is normal under load")
        .evidence("{}", evidence(found.for_power));
  return pass("The GPU does not slow down for heat");
}

Outcome check_power_cap(const Context& context) {
  const PciDevice& device = context.device();
  const auto cap = device.health.power_cap_watts;
  const auto stock = device.health.default_power_cap_watts;
  if (!cap || !stock) return not_applicable();
  if (*cap == *stock) return pass("The power cap is the stock {:.0f} W", *cap);
  // On a desktop, that is the owner's choice.
  if (*cap > *stock || !rating_of(context.gpu()).datacentre)
    return pass("The power cap is {:.0f} W, where the stock one is {:.0f} W", *cap, *stock);
  return warn("The power is capped at {:.0f} of {:.0f} W, which slows the GPU", *cap, *stock)
      .evidence("{}/hwmon: power1_cap is below power1_cap_default", device.path)
      .fix(
          {"If that is not meant, restore the stock cap.",
           {ShellCommand("echo {} | sudo tee {}/hwmon/hwmon*/power1_cap", {text("{:.0f}", *stock * 1e6), device.path})},
           {Need::root}});
}

}  // namespace rocmcheck
