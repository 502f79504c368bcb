// The state of a card's PCIe and XGMI links.

#include "checks/areas.h"
#include "checks/cards.h"

namespace rocmcheck {
namespace {

Manual reseat(const Gpu& gpu) {
  return {text("Reseat {}, and its riser or cable. If that does not help, try it in another slot.", card_name(gpu)),
          {},
          {Need::reboot}};
}

// These cards keep their link up when idle.
Outcome judge_server_link(const Gpu& gpu, const PciDevice& device, uint64_t widest) {
  const uint64_t width = device.link_width.value_or(0) > 0 ? *device.link_width : widest;
  const bool is_slow = device.link_speed && device.link_speed < device.max_link_speed;
  const auto describe = [](std::optional<double> speed, uint64_t lanes) {
    return speed ? text("{:g} GT/s x{}", *speed, lanes) : text("x{}", lanes);
  };
  const std::string now = describe(device.link_speed, width);
  // A virtual machine may show any link, so this only warns.
  constexpr uint64_t kServerLanes = 16;
  if (width >= widest && widest < kServerLanes && !is_slow) {
    return warn("The PCIe link runs at {}, where this card has {} lanes", now, kServerLanes)
        .evidence("{}: max_link_width is {}", device.link_path, widest)
        .fix({"See how the firmware settings divide that slot's lanes. In a virtual machine, look from the host."});
  }
  if (width >= widest && !is_slow) return pass("The PCIe link runs at {}", now);
  return fail("The PCIe link runs at {}, and should at {}", now, describe(device.max_link_speed, widest))
      .evidence("{}: current_link_speed and current_link_width are below the card's own", device.link_path)
      .fix(reseat(gpu));
}

std::optional<Outcome> slow_link(const PciDevice& device) {
  // Two generations behind is common in older machines. The first generation is a link that failed to train.
  constexpr double kFirstGeneration = 2.5;
  if (!device.loaded_link_speed || working_link_speed(device) > kFirstGeneration) return std::nullopt;
  return warn("The PCIe link runs at only {:g} GT/s, so copies are slow", *device.loaded_link_speed)
      .evidence("{}/pp_dpm_pcie has no faster level", device.path)
      .fix({"Results are not affected. For speed, see to the riser, and to the slot's generation in the firmware "
            "settings."});
}

Strings pcie_error_evidence(const PciDevice& device) {
  const Health& health = device.health;
  Strings lines;
  for (const AerCount& count : health.aer) {
    if (count.fatal == 0 && count.nonfatal == 0 && count.correctable == 0) continue;
    lines.push_back(text("{}/aer_dev_*: {} fatal, {} non-fatal, {} correctable", count.path, count.fatal,
                         count.nonfatal, count.correctable));
  }
  if (health.pcie_replays > 0U) lines.push_back(text("{}: {}", device.path, count_of(*health.pcie_replays, "replay")));
  if (const auto recoveries = health.metrics.pcie_recoveries; recoveries > 0U)
    lines.push_back(text("{}/gpu_metrics: the link was retrained {}", device.path, count_of(*recoveries, "time")));
  return lines;
}

// The thresholds for servers are those of AMD's node-scraper. Healthy desktops count a few repeats.
Outcome judge_pcie_errors(const Health& health, bool is_datacentre) {
  constexpr uint64_t kRepeatsOfDesktop = 100;
  const uint64_t recoveries = health.metrics.pcie_recoveries.value_or(0);
  const uint64_t repeats = std::max(health.pcie_replays.value_or(0), health.aer_total(&AerCount::correctable));
  if (health.aer_total(&AerCount::fatal) > 0) return fail("The GPU has had fatal errors on its PCIe link");
  if (recoveries > 3) return fail("The GPU has lost its PCIe link {} times", recoveries);
  if (health.aer_total(&AerCount::nonfatal) > 0) return warn("The GPU has had uncorrected errors on its PCIe link");
  if (recoveries > 1) return warn("The GPU has lost its PCIe link {} times", recoveries);
  if (repeats == 0) return pass("The PCIe link has counted no error");
  if (!is_datacentre && repeats <= kRepeatsOfDesktop)
    return pass("The PCIe link has had to repeat only a few transfers");
  return warn("The GPU has had to repeat transfers on its PCIe link");
}

}  // namespace

Outcome check_pcie_link(const Context& context) {
  const Gpu& gpu = context.gpu();
  const PciDevice& device = context.device();
  const auto width = working_link_width(device);
  if (!width || gpu.integrated) return not_applicable();
  const uint64_t widest = device.max_link_width.value_or(0);
  if (rating_of(gpu).needs_full_link) return judge_server_link(gpu, device, widest);

  // Half the lanes is common on desktops, and costs little.
  if (*width * 4 > widest) return slow_link(device).value_or(pass("The PCIe link has {} of {} lanes", *width, widest));
  if (!device.loaded_link_width)
    return pass("The PCIe link has {} of {} lanes now, and may widen under load", *width, widest);
  return warn("The PCIe link has only {} of {} lanes, so copies are slow", *width, widest)
      .evidence("{}/pp_dpm_pcie has no level wider than x{}", device.path, *device.loaded_link_width)
      .fix({"Results are not affected. For speed, reseat the card or move it to a wider slot."});
}

Outcome check_pcie_errors(const Context& context) {
  const Health& health = context.device().health;
  if (health.aer.empty() && !health.pcie_replays && !health.metrics.pcie_recoveries) return not_applicable();
  Outcome found = judge_pcie_errors(health, rating_of(context.gpu()).datacentre);
  if (found.finding.status != Status::pass) found.fix(reseat(context.gpu()));
  return if_in_use(context, found.evidence_lines(pcie_error_evidence(context.device())));
}

Outcome check_xgmi(const Context& context) {
  const PciDevice& device = context.device();
  const GpuMetrics& metrics = device.health.metrics;
  // A card that stands alone has ports that lead nowhere.
  const bool is_joined = !device.health.hive.empty() || !metrics.xgmi_ports_up.empty();
  if (!is_joined) return not_applicable();
  if (metrics.xgmi_ports_down.empty() && metrics.xgmi_ports_up.empty())
    return pass("The GPU is in an XGMI hive; its driver does not tell the state of the links");
  if (metrics.xgmi_ports_down.empty())
    return pass("The GPU has {} up", count_of(metrics.xgmi_ports_up.size(), "XGMI link"));
  return if_in_use(
      context, fail("The GPU has {} down", count_of(metrics.xgmi_ports_down.size(), "XGMI link"))
                   .evidence("{}/gpu_metrics: port {} down, {} up", device.path, join(metrics.xgmi_ports_down),
                             metrics.xgmi_ports_up.size())
                   .fix({"Turn the machine's power off and on, so that the links are trained anew. If one stays down, "
                         "have the board or its bridges examined.",
                         {},
                         {Need::root, Need::reboot}}));
}

}  // namespace rocmcheck
