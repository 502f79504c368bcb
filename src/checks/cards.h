#pragma once

#include <string>
#include <vector>

#include "catalog/targets.h"
#include "checks/context.h"
#include "model/gpu.h"

// What the checks of a card's hardware have in common.
namespace rocmcheck {

// Blank for a target that is not rated.
const TargetInfo& rating_of(const Gpu& gpu);

// The same product, of which the same is expected.
bool are_equal(const Gpu& one, const Gpu& other);
// Those on other cards than its own.
std::vector<GpuIndex> equals_of(const Context& context, const Gpu& gpu);

// "the card at 0000:03:00.0"
std::string card_name(const Gpu& gpu);

// What the link has under load. Many cards slow and narrow an idle one.
std::optional<uint64_t> working_link_width(const PciDevice& device);
std::optional<double> working_link_speed(const PciDevice& device);

// A card that the user's work does not touch fails nothing: its finding becomes a note.
Outcome if_in_use(const Context& context, Outcome found);

// How to go on without those cards, and how to tell a card from its slot.
Advice set_cards_aside(const Context& context, const std::vector<GpuIndex>& suspects);

}  // namespace rocmcheck
