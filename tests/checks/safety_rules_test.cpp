#include "checks/safety_rules.h"

#include <gmock/gmock.h>

namespace rocmcheck {
namespace {

Sensors junction_at(double celsius) { return {.temperatures = {{Sensor::junction, "temp2", celsius, 100, 110}}}; }

std::optional<StopReason> reason_of(const std::optional<SafetyStop>& stop) {
  if (!stop) return std::nullopt;
  return stop->reason;
}

TEST(SafetyRules, StopFiveDegreesBeforeThePowerGoesOff) {
  SafetyRules rules(junction_at(40), {});
  EXPECT_EQ(reason_of(rules.see(1, junction_at(104))), std::nullopt);
  EXPECT_EQ(reason_of(rules.see(2, junction_at(105))), StopReason::near_power_off);
}

TEST(SafetyRules, StopAfterThirtySecondsAtTheLimitWithoutABreak) {
  SafetyRules rules(junction_at(40), {});
  EXPECT_EQ(reason_of(rules.see(20, junction_at(100))), std::nullopt);
  EXPECT_EQ(reason_of(rules.see(21, junction_at(99))), std::nullopt);
  EXPECT_EQ(reason_of(rules.see(50, junction_at(100))), std::nullopt);
  EXPECT_EQ(reason_of(rules.see(51, junction_at(100))), StopReason::long_at_limit);
}

TEST(SafetyRules, ForgiveOneMissedReadingAndNoLostSensor) {
  SafetyRules rules(junction_at(40), {});
  EXPECT_EQ(reason_of(rules.see(0.25, Sensors{})), std::nullopt);
  EXPECT_EQ(reason_of(rules.see(1.25, Sensors{})), StopReason::lost_sensor);
}

TEST(SafetyRules, StopForNewErrorsButNotForOldOrCorrectedOnes) {
  const auto counters = [](uint64_t uncorrectable, uint64_t correctable, uint64_t pages) {
    return ErrorCounters{{{"umc", "aca_umc", uncorrectable, correctable}}, BadPages{.retired = pages}};
  };
  const SafetyRules rules(junction_at(40), counters(1, 0, 2));
  EXPECT_EQ(reason_of(rules.see(1, counters(1, 9, 2))), std::nullopt);
  EXPECT_EQ(reason_of(rules.see(1, counters(2, 0, 2))), StopReason::new_errors);
  EXPECT_EQ(reason_of(rules.see(1, counters(1, 0, 3))), StopReason::new_errors);
}

}  // namespace
}  // namespace rocmcheck
