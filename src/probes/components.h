#pragma once

#include "host/host.h"
#include "kernels/inventory_builder.h"
#include "model/software.h"

namespace rocmcheck {

struct Extension {
  std::string name;
  Strings libraries;
  Role role = Role::extension;
};

// The installed Python packages that bring GPU code of their own.
std::vector<Extension> find_extensions(const Host& host, const Software& software);

// The GPU code of the libraries in `software.stack`, of their data folders, and of the extensions.
std::vector<Component> probe_components(const Host& host, const Software& software,
                                        const std::vector<Extension>& extensions, const ScanOptions& options);

}  // namespace rocmcheck
