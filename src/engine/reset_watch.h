#pragma once

#include "host/host.h"
#include "model/log_line.h"
#include "model/mishap.h"

namespace rocmcheck {

// Notices when Windows resets a GPU. A sixth reset within a minute crashes Windows, so work stops at the first.
// On other systems it never sees one.
class ResetWatch {
 public:
  ResetWatch();

  // Since it was made.
  std::vector<LogLine> resets() const;
  // If there has been one, the mishap says so from now on.
  void explain(Mishap& mishap) const;

 private:
  std::vector<LogLine> logged() const;

  std::unique_ptr<Host> host_ = live_host();
  std::vector<LogLine> before_;
};

}  // namespace rocmcheck
