#pragma once

#include "model/action.h"
#include "model/target.h"

// What the catalog knows of a GPU that need not be here.
namespace rocmcheck {

struct SheetSection {
  std::string heading;
  Strings paragraphs;
  Strings commands;
};

std::vector<SheetSection> gpu_sheet(GfxTarget target, Shell shell = Shell::sh);

}  // namespace rocmcheck
