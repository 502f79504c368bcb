#include "engine/other_hip.h"

#include "os/interrupts.h"

namespace rocmcheck {

std::string find_working_hip(const Software& software, const Command& launch, Seconds limit, Suite suite,
                             const HipDevices& devices) {
  // PyTorch's wheels load theirs by its full path.
  if (!software.windows || software.windows->hips.size() < 2 || !software.stack.ggml) return {};

  bool must_stop = false;
  const auto passes_with = [&](const std::string& hip) {
    Stack stack = software.stack;
    stack.hip = hip;
    const RuntimeProbes probes(stack, launch, limit);
    HipTest test;
    if (suite == Suite::hip) {
      const Listing listing = probes.hip();
      test = {.results = {{.wrong = listing.gpus.empty() ? 1U : 0U}}, .mishap = listing.mishap};
    } else {
      test = probes.test(suite, devices);
    }
    must_stop = was_interrupted() || (test.mishap && test.mishap->endangers_gpu());
    const auto is_right = [](const HostCheck& check) { return check.wrong == 0; };
    return !test.mishap && !test.results.empty() && std::ranges::all_of(test.results, is_right);
  };

  for (const VersionedDll& other : std::span(software.windows->hips).subspan(1)) {
    if (passes_with(other.path)) return passes_with(software.stack.hip) || was_interrupted() ? "" : other.path;
    if (must_stop) break;
  }
  return {};
}

}  // namespace rocmcheck
