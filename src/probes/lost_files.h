#pragma once

#include "host/host.h"

// Files that an installer recorded, and that an antivirus or a full disk has since taken away.
namespace rocmcheck {

// The files of those distributions in `site` that match a pattern, where nothing on the disk matches it any more.
Strings recorded_but_gone(const Host& host, const std::string& site, const std::string& distributions,
                          const Strings& patterns);

}  // namespace rocmcheck
