#pragma once

#include "probes/extensions.h"
#include "probes/loader.h"

// Which libraries would end up in the user's process.
namespace rocmcheck {

// Loads what `import torch` does or, without a ROCm build, the runtime of the likeliest install.
void load_application(const Host& host, Software& software, Loader& loader);
// Adds what each extension would load after that, and says which copy of each runtime library is in use.
void complete_stack(const Host& host, const std::vector<Extension>& extensions, const Loader& loader,
                    Software& software);

// Whether the file holds that text anywhere. It may read all of it.
bool mentions(const Host& host, const std::string& library, std::string_view name);

// The quoted words of the list in: initialize_process(preload_shortnames=['amd_comgr', 'amdhip64'], ...)
Strings preloaded_short_names(const std::string& script);

}  // namespace rocmcheck
