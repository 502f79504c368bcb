#pragma once

#include <string>
#include <vector>

#include "model/report.h"

// How the formats for people show a soak.
namespace rocmcheck {

// A heading, and then a row for each GPU. Empty without a soak.
std::vector<Strings> soak_table(const Report& report);

struct SoakChart {
  std::string title;
  std::string svg;
};
// Temperature, power, clock and throughput, as far as they were read. The GPUs that did not pass stand out.
std::vector<SoakChart> soak_charts(const Report& report);

}  // namespace rocmcheck
