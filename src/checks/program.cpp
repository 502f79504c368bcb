// The checks of `rocmcheck verify`, apart from that of the operators' results.

#include "checks/program.h"

#include <functional>

#include "checks/areas.h"
#include "checks/faults.h"
#include "checks/review.h"
#include "model/software.h"

namespace rocmcheck {
namespace {

Outcome nothing_ran(const Context& context, const Watch& watch) {
  Outcome found = outcome(Status::error, "No operator ran on {}, so nothing was verified", watch.device)
                      .evidence("{} ended with status {}", watch.program, watch.exit_status);
  for (const auto& failure : watch.failures) found.evidence("The watcher could not start: {}", failure);
  if (const auto& torch = context.software.torch; torch && torch->flavour == Flavour::cpu)
    found.evidence("PyTorch {} is built for the CPU only", torch->version);
  return found.fix(
      {"If it should have used the GPU, let rocmcheck say why it cannot. The watcher gets in through "
       "PYTHONPATH, so not into python -I or -E, an embedded Python, sudo or a container. For another "
       "device, pass --torch-device.",
       {"rocmcheck"}});
}

Strings unjudged_lines(const Watch& watch) {
  constexpr size_t kNamed = 4;
  Strings said;
  uint64_t accounted = watch.judged;
  for (const auto& [reason, calls, operators] : watch.unjudged) {
    said.push_back(text("{} not judged, since {}: {}", count_of(calls, "call"), reason, join_first(operators, kNamed)));
    accounted += calls;
  }
  if (watch.calls > accounted)
    said.insert(said.begin(),
                count_of(watch.calls - accounted, "call") + " not judged, since others of their kinds were");
  return said;
}

}  // namespace

std::string site_line(const CallSite& site) {
  std::string line = site.place.empty() ? "Called" : "Called from " + site.place;
  if (!site.node.empty()) line += text(", in the backward pass ({})", site.node);
  line += ", on " + site.device;
  return site.rank ? text("{}, by rank {}", line, *site.rank) : line;
}

Outcome check_watched(const Context& context) {
  if (!context.run.watch) return not_applicable();
  const Watch& watch = *context.run.watch;
  if (watch.calls == 0 && context.run.results.empty()) return nothing_ran(context, watch);
  Strings evidence = unjudged_lines(watch);
  if (watch.ended_early) evidence.emplace_back("The watching ended before the program did");
  if (watch.exit_status != 0) evidence.push_back(text("{} ended with status {}", watch.program, watch.exit_status));
  if (context.run.results.empty()) {
    return outcome(Status::error, "None of the {} on {} could be judged", count_of(watch.calls, "call"), watch.device)
        .evidence_lines(evidence)
        .fix({"Let the program run for longer, or without graphs."});
  }
  return pass("Held {} of {} on {} against the CPU{}", watch.judged, count_of(watch.calls, "call"), watch.device,
              watch.processes > 1 ? text(", in {} processes", watch.processes) : "")
      .evidence_lines(evidence);
}

Outcome check_first_nan(const Context& context) {
  if (!context.run.watch) return not_applicable();
  const Watch& watch = *context.run.watch;
  const auto is_overflow = [&](const FirstNan& nan) { return watch.scales_gradients && !nan.site.node.empty(); };
  const auto nans = filtered(watch.nans, std::not_fn(is_overflow));
  const FirstNan* own = first_with(nans, &FirstNan::origin, NanOrigin::program);
  // One rank's NaN reaches the others through a collective.
  const bool is_devices = std::ranges::any_of(results_of(context, "program.operators"_check),
                                              [](const Graded& one) { return one.grade == Grade::wrong; });
  if (is_devices && own == nullptr) return left_to("program.operators"_check);
  if (watch.nans.empty()) return pass("No call gave NaN");

  if (nans.empty()) {
    const CallSite& site = watch.nans.front().site;
    return pass("Scaled gradients overflow in {}, which the gradient scaler is there to notice", site.operator_)
        .evidence_lines({site.label, site_line(site)});
  }
  const FirstNan& first = own != nullptr ? *own : nans.front();
  const CallSite& site = first.site;
  const Strings evidence = {site.label, site_line(site)};
  if (first.origin == NanOrigin::program) {
    return warn("The first NaN is the program's own: the CPU gives it in {} too", site.operator_)
        .evidence_lines(evidence)
        .fix(
            {"Look at the inputs of that call. The usual causes are 0 / 0, the root or logarithm of a negative number, "
             "a row that is masked whole, and an overflow in float16."});
  }
  if (first.origin == NanOrigin::unknown) {
    return warn("The first NaN comes from {}, and may be the program's or the device's", site.operator_)
        .evidence_lines(evidence)
        .evidence("It could not be judged, since {}", first.why)
        .fix({"Run that line with its tensors on the CPU, or with another implementation, and see whether the NaN "
              "stays."});
  }
  Outcome found = warn("The first NaN was already in an input of {}", site.operator_).evidence_lines(evidence);
  if (!first.why.empty()) {
    return found
        .evidence("That tensor was last written by {}, which copies or works in place, in a call that was not judged",
                  first.why)
        .fix({"The NaN may be that call's, on the CPU too or only on this device, or may come from the data that it "
              "was given. Write that call out of place, as x = x * y for x *= y, and verify again."});
  }
  return found.evidence("No watched call wrote that tensor")
      .fix({"Look for NaN in the data and the weights that the program loads, and for memory from torch.empty that is "
            "read before it is written."});
}

}  // namespace rocmcheck
