#pragma once

#include <string>
#include <vector>

#include "report/comparison.h"
#include "report/terminal.h"

namespace rocmcheck {

struct ComparisonFormat {
  std::string name;
  std::string extension;
  std::string (*render)(const FleetComparison&, const TerminalStyle&);
};

const std::vector<ComparisonFormat>& comparison_formats();

}  // namespace rocmcheck
