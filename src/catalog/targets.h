#pragma once

#include <map>

#include "base/result.h"
#include "base/version.h"
#include "model/target.h"

namespace rocmcheck {

struct TargetInfo {
  GfxTarget name;
  std::string products;
  Strings names;
  unsigned machine = 0;
  std::string generic;
  bool xnack = false;
  bool sramecc = false;
  bool integrated = false;
  bool datacentre = false;
  std::optional<uint64_t> most_bad_pages;
  bool needs_full_link = false;
  std::optional<Version> unknown_before;
  std::vector<unsigned> devices;
  ROCMCHECK_FIELDS(name, products, names, machine, generic, xnack, sramecc, integrated, datacentre, most_bad_pages,
                   needs_full_link, unknown_before, devices)
};

const std::vector<TargetInfo>& known_targets();
// Null for a target that is not rated.
const TargetInfo* find_target(GfxTarget target);
const TargetInfo* find_target_of_device(unsigned pci_device_id);
const TargetInfo* find_target_of_product(const std::string& name);
// "gfx90a:xnack+", "MI300X" or "Radeon RX 7900 XTX". A target that is not rated must be newer than all that are.
Result<TargetId> target_named(const std::string& name);
std::optional<std::string> processor_of_machine(unsigned elf_machine);

// False only where that release is known to skip such GPUs.
bool runtime_knows(const std::optional<Version>& rocm, GfxTarget target);

}  // namespace rocmcheck
