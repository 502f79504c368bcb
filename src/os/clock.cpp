#include "os/clock.h"

#include <fmt/chrono.h>

namespace rocmcheck {

std::string utc_timestamp() { return fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(std::time(nullptr))); }

}  // namespace rocmcheck
