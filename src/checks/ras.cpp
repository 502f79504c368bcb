// The errors that a card has counted in itself, and its bad pages of memory.

#include "checks/areas.h"
#include "checks/cards.h"
#include "model/driver.h"

namespace rocmcheck {
namespace {

Strings error_evidence(const PciDevice& device) {
  std::vector<ErrorCount> counts = filtered(device.health.errors.blocks, [](const ErrorCount& count) {
    return count.uncorrectable > 0 || count.correctable > 0 || count.deferred > 0;
  });
  std::ranges::stable_sort(counts, std::greater(), &ErrorCount::uncorrectable);
  return mapped(counts, [&](const ErrorCount& count) {
    return text("{}/ras/{}: ue {}, ce {}, de {}", device.path, count.file, count.uncorrectable, count.correctable,
                count.deferred);
  });
}

std::optional<uint64_t> most_bad_pages(const Context& context) {
  if (context.driver != nullptr) {
    // 0 and the negative values choose among the driver's own rules.
    const auto chosen = parse_number<uint64_t>(value_or_empty(context.driver->parameters, "bad_page_threshold"));
    if (chosen > 0U) return chosen;
  }
  // The one chip for which amdgpu_ras.c allows twice as many.
  if (context.device().mp0_version == 13'00'14U) return 256;
  return rating_of(context.gpu()).most_bad_pages;
}

Outcome judge_bad_pages(const BadPages& pages, std::optional<uint64_t> most) {
  constexpr double kShareThatWarns = 0.9;
  if (most && pages.total() >= *most) {
    return fail("The GPU has {} bad pages of memory, where the limit is {}", pages.total(), *most)
        .fix({"Have the card replaced."});
  }
  if (pages.unretirable > 0) {
    return fail("The GPU has {} of memory that could not be retired", count_of(pages.unretirable, "bad page"))
        .fix({"Programs may be given those pages. Reboot; if they stay, have the card replaced.",
              {},
              {Need::root, Need::reboot}});
  }
  if (most && static_cast<double>(pages.total()) >= kShareThatWarns * static_cast<double>(*most)) {
    return warn("The GPU has {} bad pages of memory, near the limit of {}", pages.total(), *most)
        .fix({"Arrange for the card to be replaced."});
  }
  if (pages.pending > 0) {
    return warn("The GPU has {} of memory still to retire", count_of(pages.pending, "bad page"))
        .fix({"Reboot, so that no program is given them.", {}, {Need::root, Need::reboot}});
  }
  if (pages.retired == 0) return pass("The GPU has no bad page of memory");
  return pass("The GPU has retired {} of memory", count_of(pages.retired, "bad page"));
}

}  // namespace

Outcome check_gpu_ras(const Context& context) {
  const ErrorCounters& errors = context.device().health.errors;
  if (errors.blocks.empty()) return not_applicable();
  Outcome found = pass("The GPU has counted no hardware error");
  if (errors.total(&ErrorCount::uncorrectable) > 0) {
    found = fail("The GPU has counted uncorrectable hardware errors")
                .fix({"Reboot, so that bad pages are retired. If the count rises again, have the card replaced.",
                      {},
                      {Need::root, Need::reboot}});
  } else if (errors.total(&ErrorCount::deferred) > 0) {
    found = warn("The GPU has found damaged data that no program has read yet")
                .fix({"Reboot, so that those pages are retired. If the count rises again, have the card replaced.",
                      {},
                      {Need::root, Need::reboot}});
  } else if (errors.total(&ErrorCount::correctable) > 0) {
    found =
        warn("The GPU has corrected hardware errors")
            .fix({"No result was affected. If the count keeps rising, have the card examined. This puts it under load:",
                  {ShellCommand("rocmcheck soak --for 10m --gpu {}", {context.gpu().index.str()})}});
  }
  return if_in_use(context, found.evidence_lines(error_evidence(context.device())));
}

Outcome check_bad_pages(const Context& context) {
  const PciDevice& device = context.device();
  const auto& pages = device.health.errors.bad_pages;
  if (!pages) return not_applicable();
  return if_in_use(context, judge_bad_pages(*pages, most_bad_pages(context))
                                .evidence("{}/ras/gpu_vram_bad_pages: {} retired, {} pending, {} failed", device.path,
                                          pages->retired, pages->pending, pages->unretirable));
}

}  // namespace rocmcheck
