#pragma once

#include "host/host.h"
#include "model/gpu.h"

namespace rocmcheck {

std::vector<PciDevice> probe_pci_gpus(const Host& host);

}  // namespace rocmcheck
