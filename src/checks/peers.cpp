#include "checks/peers.h"

#include <set>

#include "checks/areas.h"
#include "checks/cards.h"
#include "checks/proof.h"

namespace rocmcheck {
namespace {

constexpr const char* kLinkTrait = "PCIe link";
constexpr const char* kPartitionsTrait = "Partitions";

// A card's partitions all show its one device, and the first stands for them.
std::vector<GpuIndex> one_for_each_card(const Setup& setup, const std::vector<GpuIndex>& gpus) {
  std::set<std::optional<PciAddress>> seen;
  return filtered(gpus, [&](GpuIndex gpu) { return seen.insert(setup.gpu(gpu).pci).second; });
}

size_t cards_in_hive(const Setup& setup, const std::string& hive) {
  const auto is_member = [&](GpuIndex gpu) {
    return setup.gpu(gpu).device && setup.gpu(gpu).device->health.hive == hive;
  };
  return one_for_each_card(setup, filtered(setup.all_gpus(), is_member)).size();
}

std::string partition_mode(const Setup& setup, const Gpu& gpu) {
  std::string mode = trim(gpu.device->compute_partition + " " + gpu.device->memory_partition);
  if (!mode.empty() || gpu.device->is_asleep || !rating_of(gpu).datacentre) return mode;
  return count_of(static_cast<size_t>(std::ranges::count(setup.gpus, gpu.pci, &Gpu::pci)), "partition");
}

// The value of more than half.
std::optional<std::string> usual_among(const Strings& values) {
  for (const std::string& value : values) {
    if (2 * std::ranges::count(values, value) > std::ssize(values)) return value;
  }
  return std::nullopt;
}

double link_rate(const PciDevice& device) {
  return static_cast<double>(working_link_width(device).value_or(0)) * working_link_speed(device).value_or(1);
}

// Whether a difference in that trait says anything against `gpu`.
bool counts_against(const std::string& trait, const Gpu& gpu, const Gpu& other) {
  // gpu.partitions reports these.
  if (trait == kPartitionsTrait) return false;
  // Cards on bridges, such as the MI210, can rightly form hives of several sizes.
  if (trait.starts_with("XGMI") && !rating_of(gpu).needs_full_link) return gpu.device->health.hive.empty();
  // Each maker of a desktop board has its own.
  const bool is_of_board = trait == "VBIOS" || trait == "Power cap";
  return !is_of_board || gpu.device->board == other.device->board;
}

struct Oddity {
  std::string trait;
  std::string evidence;
};

std::vector<Oddity> oddities_of(const Context& context, const Gpu& gpu, const std::vector<GpuIndex>& equals) {
  const auto others = mapped(equals, [&](GpuIndex other) { return traits_of_card(context, context.gpu(other)); });
  std::vector<Oddity> found;
  for (const auto& [trait, value] : traits_of_card(context, gpu)) {
    Strings values = {value};
    for (size_t i = 0; i < equals.size(); ++i) {
      if (others[i].contains(trait) && counts_against(trait, gpu, context.gpu(equals[i])))
        values.push_back(others[i].at(trait));
    }
    const auto usual = usual_among(values);
    if (!usual || usual == value) continue;
    // Most boards have one slot that is better than the rest.
    const auto is_faster = [&](GpuIndex other) {
      return link_rate(*context.gpu(other).device) > link_rate(*gpu.device);
    };
    if (trait == kLinkTrait && std::ranges::none_of(equals, is_faster)) continue;
    found.push_back({trait, text("{}: {} on {}, and {} on {} others", trait, value, card_name(gpu), *usual,
                                 std::ranges::count(values, *usual))});
  }
  return found;
}

std::string remedy_for(const std::string& trait) {
  if (trait == kLinkTrait) return "Reseat the card, and its riser or cable.";
  if (trait == "Power cap") return "Give it the power cap of the others.";
  if (trait == "Memory") return "See whether ECC is set as on the others.";
  if (trait.starts_with("XGMI")) return "See to its XGMI bridges, and turn the machine's power off and on.";
  return "Bring it to the firmware of the others, with the tool of the machine's maker, and reboot.";
}

}  // namespace

std::map<std::string, std::string> traits_of_card(const Setup& setup, const Gpu& gpu) {
  if (!gpu.device) return {};
  const PciDevice& device = *gpu.device;
  const Health& health = device.health;
  std::map<std::string, std::string> traits = {{"VBIOS", device.vbios}, {kPartitionsTrait, partition_mode(setup, gpu)}};
  for (const auto& [block, version] : device.firmware) traits[upper(block) + " firmware"] = version;
  if (device.mes_firmware) traits["MES firmware"] = text("{:#x}", *device.mes_firmware);
  if (health.power_cap_watts) traits["Power cap"] = text("{:.0f} W", *health.power_cap_watts);
  if (device.vram_bytes) traits["Memory"] = byte_size(*device.vram_bytes);

  // Without its levels, an idle Radeon's link says nothing about the slot.
  const bool is_link_known =
      device.loaded_link_width || (rating_of(gpu).datacentre && (device.link_speed || !device.max_link_speed));
  if (const auto width = working_link_width(device); width && is_link_known) {
    const auto speed = working_link_speed(device);
    traits[kLinkTrait] = speed ? text("{:g} GT/s x{}", *speed, *width) : text("x{}", *width);
  }
  // A card that sleeps does not tell its hive.
  const auto sleeps = [](const Gpu& one) { return one.device && one.device->is_asleep; };
  if (rating_of(gpu).datacentre && std::ranges::none_of(setup.gpus, sleeps))
    traits["XGMI hive"] = health.hive.empty() ? "none" : count_of(cards_in_hive(setup, health.hive), "card");
  if (health.xgmi_links) traits["XGMI links"] = std::to_string(*health.xgmi_links);
  std::erase_if(traits, [](const auto& trait) { return trait.second.empty(); });
  return traits;
}

Outcome check_peers(const Context& context) {
  const Gpu& gpu = context.gpu();
  const std::vector<GpuIndex> equals = one_for_each_card(context, equals_of(context, gpu));
  // Of two, neither is the odd one.
  if (equals.size() < 2) return not_applicable();
  const std::vector<Oddity> oddities = oddities_of(context, gpu, equals);
  if (oddities.empty()) return pass("The GPU is not the odd one among its {} equals", equals.size());

  Strings remedies;
  for (const Oddity& oddity : oddities) add_once(remedies, remedy_for(oddity.trait));
  return if_in_use(context,
                   warn("The GPU differs from its equals ({})", join_first(mapped(oddities, &Oddity::trait), 3))
                       .evidence_lines(mapped(oddities, &Oddity::evidence))
                       .fix({join(remedies, " ")}));
}

Outcome check_gpu_partitions(const Context& context) {
  const auto mode_of = [&](GpuIndex gpu) {
    return value_or_empty(traits_of_card(context, context.gpu(gpu)), kPartitionsTrait);
  };
  const auto cards =
      filtered(one_for_each_card(context, context.all_gpus()), [&](GpuIndex gpu) { return !mode_of(gpu).empty(); });
  const auto evidence = [&](GpuIndex gpu) { return text("{}: {}", context.gpu(gpu).device->path, mode_of(gpu)); };

  for (const GpuIndex card : cards) {
    const auto equals =
        filtered(cards, [&](GpuIndex other) { return are_equal(context.gpu(card), context.gpu(other)); });
    const auto usual = usual_among(mapped(equals, mode_of));
    const auto odd = filtered(equals, [&](GpuIndex other) { return mode_of(other) != usual; });
    if (odd.empty()) continue;
    Outcome found = warn("Equal cards are partitioned differently").evidence_lines(mapped(odd, evidence));
    if (usual) found.evidence("The other {}: {}", equals.size() - odd.size(), *usual);
    return found.fix(
        {"Jobs that span them wait for the smallest. If that is not meant, give them all one mode with "
         "amd-smi set, while no program uses them.",
         {},
         {Need::root}});
  }

  const auto divided = filtered(cards, [&](GpuIndex gpu) { return context.gpu(gpu).partition.has_value(); });
  if (divided.empty()) return not_applicable();
  return pass("The partitions of {} count as GPUs of their own", count_of(divided.size(), "card"))
      .evidence_lines(mapped(divided, evidence));
}

std::optional<Outcome> with_suspect_card(const Context& context, Outcome found) {
  if (!context.subject) return std::nullopt;
  const Gpu& gpu = context.gpu();
  const auto with_proof = [&](Proof proof) {
    return filtered(equals_of(context, gpu), [&](GpuIndex other) {
      return context.judged_target(other) == context.judged_target(gpu.index) &&
             prove(context.run, {context.check, other}, context.request.tolerances) == proof;
    });
  };
  const std::vector<GpuIndex> passed = with_proof(Proof::passed);
  std::vector<GpuIndex> suspects = with_proof(Proof::failed);
  suspects.push_back(gpu.index);
  std::ranges::sort(suspects);
  if (passed.size() < suspects.size()) return std::nullopt;

  return found
      .evidence_first(
          text("It is {}. With the same software, {} passed", card_name(gpu), count_of(passed.size(), "equal GPU")))
      .fix(set_cards_aside(context, suspects));
}

std::optional<Outcome> slower_than_equals(const Context& context, const std::string& work,
                                          const std::function<std::optional<double>(GpuIndex)>& speed_of) {
  // Equal GPUs differ by 8 % on average (Sinha et al., arXiv 2208.11035).
  constexpr double kLeastShare = 0.85;
  if (!context.subject) return std::nullopt;
  const Gpu& gpu = context.gpu();
  std::vector<double> speeds;
  for (const GpuIndex other : equals_of(context, gpu)) {
    const auto& node = context.gpu(other).node;
    const bool is_as_large = node && gpu.node && node->compute_units == gpu.node->compute_units;
    if (const auto speed = speed_of(other); speed && is_as_large) speeds.push_back(*speed);
  }
  const auto own = speed_of(gpu.index);
  if (!own || speeds.size() < 2) return std::nullopt;
  std::ranges::sort(speeds);
  const double usual = speeds[(speeds.size() - 1) / 2];
  if (!(*own < kLeastShare * usual)) return std::nullopt;
  return warn("The GPU is {:.0f} % slower than its equals", 100 * (1 - (*own / usual)))
      .evidence("{}: {:.0f} GFLOP/s on {}, against a median of {:.0f}", work, *own, card_name(gpu), usual)
      .fix({"A job across these GPUs waits for it. Look at its temperature, power cap and clocks, and for another "
            "program on it. If it stays slow, have it examined."});
}

}  // namespace rocmcheck
