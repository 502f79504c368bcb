#pragma once

#include <string>

#include "host/host.h"
#include "model/health.h"

// A card's sensors and counters, from its folder in sysfs. xgmi_error is never read, since reading clears it.
namespace rocmcheck {

// Older kernels wake a sleeping card for each of the others, so ask this first.
bool is_asleep(const Host& host, const std::string& device);

Sensors read_sensors(const Host& host, const std::string& device);
ErrorCounters read_error_counters(const Host& host, const std::string& device);
Health read_health(const Host& host, const std::string& device);

}  // namespace rocmcheck
