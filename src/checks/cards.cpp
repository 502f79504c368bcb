#include "checks/cards.h"

#include "checks/advice.h"

namespace rocmcheck {

const TargetInfo& rating_of(const Gpu& gpu) {
  static const TargetInfo unrated;
  const TargetInfo* info = gpu.target ? find_target(*gpu.target) : nullptr;
  return info != nullptr ? *info : unrated;
}

bool are_equal(const Gpu& one, const Gpu& other) {
  if (!one.device || !other.device) return false;
  return one.device->device_id == other.device->device_id && one.device->revision == other.device->revision;
}

std::vector<GpuIndex> equals_of(const Context& context, const Gpu& gpu) {
  return filtered(context.all_gpus(), [&](GpuIndex other) {
    return context.gpu(other).pci != gpu.pci && are_equal(gpu, context.gpu(other));
  });
}

std::string card_name(const Gpu& gpu) { return gpu.pci ? text("the card at {}", *gpu.pci) : text("GPU {}", gpu.index); }

std::optional<uint64_t> working_link_width(const PciDevice& device) {
  const auto width = std::max(device.link_width, device.loaded_link_width);
  if (width.value_or(0) == 0 || device.max_link_width.value_or(0) == 0) return std::nullopt;
  return std::min(width, device.max_link_width);
}

std::optional<double> working_link_speed(const PciDevice& device) {
  const auto speed = std::max(device.link_speed, device.loaded_link_speed);
  return device.max_link_speed ? std::min(speed, device.max_link_speed) : speed;
}

Outcome if_in_use(const Context& context, Outcome found) {
  if (found.finding.status < Status::warn || contains(context.chosen, context.gpu().index)) return found;
  return pass("{}, but is not among those under test", found.finding.title).evidence_lines(found.finding.evidence);
}

Advice set_cards_aside(const Context& context, const std::vector<GpuIndex>& suspects) {
  Strings cards;
  for (const GpuIndex gpu : suspects) add_once(cards, card_name(context.gpu(gpu)));
  const auto is_sound = [&](GpuIndex gpu) { return !contains(cards, card_name(context.gpu(gpu))); };
  const std::vector<GpuIndex> kept = filtered(context.remedied.hip, is_sound);

  Advice advice = {
      Manual{text("Suspect {}. Reseat it, or swap it with another to see whether the fault follows it; if "
                  "it does, have it replaced.",
                  join(cards, " and "))}};
  if (kept.empty()) return advice;
  // Giving up a GPU is for a person to decide.
  advice.emplace_back(Alternative{"Until then, leave it out."});
  append(advice, change_variables(context, {.set = {{kHipFilter, filter_for(kept, context.remedied.hsa)}}}));
  for (Action& action : advice) {
    if (auto* setting = std::get_if<SetVariables>(&action)) setting->is_measured = true;
  }
  return advice;
}

}  // namespace rocmcheck
