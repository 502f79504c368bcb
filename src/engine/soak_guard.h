#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "checks/safety_rules.h"
#include "engine/soak_log.h"
#include "host/host.h"
#include "model/gpu.h"

namespace rocmcheck {

// Reads the sensors during a soak, and stops it by the safety rules. It lives in rocmcheck's own process, so it works
// whatever becomes of the children.
class SoakGuard {
 public:
  explicit SoakGuard(SoakLog& log);

  // Gives whether the card has a temperature. `card` is null where there is none to read.
  bool watch(size_t device, const PciDevice* card);
  // Call it several times a second.
  void look();

 private:
  struct Watched {
    size_t device = 0;
    const PciDevice* card = nullptr;
    SafetyRules rules;
  };

  void look_for_reset();

  SoakLog& log_;
  std::unique_ptr<Host> host_ = live_host();
  std::optional<Strings> kernel_log_;
  std::vector<Watched> watched_;
  double next_sample_ = 0;
};

}  // namespace rocmcheck
