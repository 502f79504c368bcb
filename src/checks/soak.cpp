// soak.*

#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/cards.h"
#include "checks/faults.h"
#include "checks/peers.h"
#include "model/record.h"
#include "model/software.h"

namespace rocmcheck {
namespace {

const SoakedDevice* soaked(const Context& context, std::optional<GpuIndex> gpu) {
  const Soak* soak = context.review->soak;
  return soak != nullptr ? first_with(soak->devices, &SoakedDevice::gpu, gpu) : nullptr;
}

bool went_wrong(const SoakedDevice& device) {
  return device.error && (!device.error->mishap || device.error->mishap->is_fault());
}

std::string moment_of(const SoakError& error) {
  return "after " + duration_text(error.seconds) + (error.celsius ? text(", at {:.0f} °C", *error.celsius) : "");
}

std::string describe_load(Load load) {
  if (is_steady_product(load)) return text("a {} product", name_of(load));
  if (load == Load::bursts) return "a product in a burst";
  return load == Load::memory ? "a block of memory" : "a copy";
}

std::string describe_soak_fault(const SoakError& error) {
  if (error.fault == SoakFault::overlooked)
    return "The GPU's own comparison overlooked a bit that the host had flipped";
  if (error.fault == SoakFault::refuted) return text("The host found {} wrong", describe_load(error.load));
  if (error.load > Load::bursts) return text("The bits of {} changed", describe_load(error.load));
  return text("The bits of {} differed from an earlier one of the same inputs", describe_load(error.load));
}

std::string tally_line(const SoakedDevice& device) {
  const auto describe = [](const LoadTally& tally) { return text("{} {}", name_of(tally.load), tally.results); };
  if (device.loads.empty()) return "It came with the first results";
  return "Results that were right: " + join(mapped(device.loads, describe));
}

Advice advice_after_error(const Context& context) {
  if (!context.subject) return {Manual{"Try another build of PyTorch. If that fails too, suspect the device."}};
  if (context.device().voltage_offset_mv.value_or(0) < 0)
    return {Manual{"Restore the GPU's stock voltage, as gpu.tuning describes, and soak it again."}};
  std::vector<GpuIndex> wrong = {*context.subject};
  size_t right = 0;
  for (const GpuIndex other : equals_of(context, context.gpu())) {
    const SoakedDevice* device = soaked(context, other);
    if (device == nullptr) continue;
    if (went_wrong(*device)) {
      wrong.push_back(other);
    } else if (device->results() > 0) {
      ++right;
    }
  }
  std::ranges::sort(wrong);
  if (right >= wrong.size()) return set_cards_aside(context, wrong);
  return {
      Manual{"See whether the software is at fault: the full level tests each operator, and searches for a cure. If it "
             "passes, take back any overclock, and see to the cooling and the power supply. If the soak still fails, "
             "have the card replaced.",
             {"rocmcheck --level full"}}};
}

Outcome soak_error(const Context& context, const SoakedDevice& device, const SoakError& error) {
  if (!went_wrong(device)) return inconclusive(context, error.mishap.value());
  Outcome found = error.mishap ? fail("The GPU {} under load, {}", verb_for(*error.mishap), moment_of(error))
                                     .evidence_lines(mishap_evidence(*error.mishap))
                               : fail("The GPU gave a wrong result under load, {}", moment_of(error))
                                     .evidence("{}", describe_soak_fault(error));
  if (context.subject) found.evidence("It is {}", card_name(context.gpu()));
  return found.evidence("{}", tally_line(device)).fix(advice_after_error(context));
}

// For a device that was not loaded, or not to the end. That proves nothing of the time that was asked for.
std::optional<Outcome> unfinished_soak(const Context& context) {
  const SoakedDevice* device = soaked(context, context.subject);
  if (device == nullptr && !context.is_complete) return not_run(context);
  if (device == nullptr) {
    return outcome(Status::error, "Nothing was loaded, since no PyTorch in Python has worked on this GPU")
        .evidence("A soak runs in Python, on each GPU that is free and has passed torch.device")
        .fix({"See to the other findings, or name a Python that has PyTorch with --python."});
  }
  if (device->was_spared) {
    return outcome(Status::error, "The GPU has no temperature to read, so it was not loaded")
        .evidence("Nothing would stop the soak if it overheated")
        .fix({"If its cooling is watched by other means, name it.",
              {ShellCommand("rocmcheck soak --for {} --gpu {}",
                            {text("{:g}", context.request.soak_seconds.value_or(0)), join(context.chosen, ",")})}});
  }
  if (device->is_finished) return std::nullopt;

  const Soak& soak = *context.review->soak;
  Outcome found = skip("The soak ended after {} of {}, with {} right until then", duration_text(soak.seconds),
                       duration_text(context.request.soak_seconds.value_or(0)), count_of(device->results(), "result"));
  if (std::ranges::any_of(soak.devices, went_wrong)) found.finding.blocked_by = "soak.results"_check;
  if (std::ranges::any_of(soak.devices, [](const SoakedDevice& one) { return one.stop.has_value(); }))
    found.finding.blocked_by = "soak.safety"_check;
  return found;
}

Outcome safety_stop(const Context& context, const SafetyStop& stop) {
  const std::string when = "after " + duration_text(stop.seconds);
  const std::string card = context.subject ? card_name(context.gpu()) : "the card";
  const Manual cooling{
      text("See to the cooling of {}: the fans, dust, the air at the inlet, and the seating of the heat sink.", card)};
  const Manual power{
      text("See to the power supply and cables of {}, and reseat it. If it happens again, have it replaced.", card)};
  switch (stop.reason) {
    case StopReason::near_power_off:
      return fail("The GPU overheated {}, and the soak was stopped", when).fix(cooling);
    case StopReason::long_at_limit:
      return fail("The GPU stayed at its temperature limit, and the soak was stopped {}", when).fix(cooling);
    case StopReason::lost_sensor:
      return fail("The GPU's temperature could no longer be read {}, and the soak was stopped", when).fix(power);
    case StopReason::reset:
      return fail("The GPU was reset {}, and the soak was stopped", when).fix(power);
    case StopReason::new_errors:
      break;
  }
  return fail("The GPU counted new hardware errors {}, and the soak was stopped", when)
      .fix({text("Have {} replaced.", card)});
}

}  // namespace

Outcome check_soak_results(const Context& context) {
  const SoakedDevice* device = soaked(context, context.subject);
  if (device != nullptr && device->error) return soak_error(context, *device, *device->error).blocks(false);
  if (const auto unfinished = unfinished_soak(context)) return *unfinished;
  if (!device->unrepeatable.empty()) {
    const auto names = mapped(device->unrepeatable, [](Load load) { return name_of(load); });
    return warn("Products in {} round differently each time, so they were left out", join(names))
        .evidence("Their values are right. The library adds in no fixed order, although it was asked to")
        .evidence("{}", tally_line(*device))
        .fix({"Soak with rocBLAS in place of hipBLASLt.",
              {ShellCommand("TORCH_BLAS_PREFER_HIPBLASLT=0 ROCBLAS_USE_HIPBLASLT=0 rocmcheck soak --for {}",
                            {text("{:g}", context.request.soak_seconds.value_or(0))})}});
  }
  return pass("Every result was right for {}", duration_text(context.review->soak->seconds))
      .evidence("{}", tally_line(*device));
}

Outcome check_soak_safety(const Context& context) {
  const SoakedDevice* device = soaked(context, context.subject);
  if (device == nullptr || device->was_spared) return not_applicable();
  if (device->stop) return safety_stop(context, *device->stop).evidence("{}", device->stop->detail);
  const auto hottest = device->hottest();
  if (!hottest) return skip("There is no temperature to watch");
  if (const auto unfinished = unfinished_soak(context)) return *unfinished;
  return pass("The GPU stayed within its limits under load").evidence("Its hottest reading was {:.0f} °C", *hottest);
}

// The checks of a card's health, once more on what it read after the load.
Outcome check_soak_health(const Context& context) {
  const SoakedDevice* device = soaked(context, context.subject);
  if (device == nullptr || !device->card_after || !context.subject || device->was_spared) return not_applicable();
  if (device->stop) return left_to("soak.safety"_check);
  Record record{.request = context.request, .inspection = context.inspection};
  PciDevice card = *device->card_after;
  card.health.busy_percent.reset();  // It is rightly warm, though idle again.
  first_with(record.inspection.gpus, &Gpu::index, context.subject)->device = card;
  Context after(record);
  after.subject = context.subject;

  std::vector<Outcome> worsened;
  for (const auto judge : {check_gpu_ras, check_bad_pages, check_xgmi, check_pcie_link, check_pcie_errors,
                           check_temperature, check_throttling}) {
    const Outcome now = judge(after);
    if (now.finding.status > std::max(judge(context).finding.status, Status::pass)) worsened.push_back(now);
  }
  if (worsened.empty()) return pass("The GPU's counters and links are no worse after the load");
  std::ranges::stable_sort(worsened, std::greater(), [](const Outcome& one) { return one.finding.status; });
  Outcome worst = worsened.front();
  worst.finding.title += ", after the load";
  for (const Outcome& other : std::span(worsened).subspan(1)) worst.evidence("Also: {}", other.finding.title);
  return worst;
}

Outcome check_soak_speed(const Context& context) {
  // Shorter timings say more about the host than about a warm GPU.
  constexpr double kLeastSeconds = 5;
  const SoakedDevice* device = soaked(context, context.subject);
  if (device == nullptr || !device->is_finished) return not_applicable();
  Strings speeds;
  for (const LoadTally& tally : device->loads) {
    if (!is_steady_product(tally.load)) continue;
    const auto speed_of = [&](GpuIndex gpu) -> std::optional<double> {
      const SoakedDevice* other = soaked(context, gpu);
      const LoadTally* same = other != nullptr ? first_with(other->loads, &LoadTally::load, tally.load) : nullptr;
      if (same == nullptr || same->seconds < kLeastSeconds) return std::nullopt;
      return same->gflops();
    };
    if (const auto slow = slower_than_equals(context, text("Products in {}", name_of(tally.load)), speed_of))
      return *slow;
    speeds.push_back(text("{} {:.3g}", name_of(tally.load), tally.gflops() / 1e3));
  }
  if (speeds.empty()) return not_applicable();
  return pass("The GPU is not known to be slower than its equals")
      .evidence("TFLOP/s, with the checking: {}", join(speeds));
}

}  // namespace rocmcheck
