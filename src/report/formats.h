#pragma once

#include "report/terminal.h"

namespace rocmcheck {

struct Format {
  std::string name;
  std::string extension;
  std::string (*render)(const Report&);  // Null for the terminal, which has a style.
};

const std::vector<Format>& formats();

}  // namespace rocmcheck
