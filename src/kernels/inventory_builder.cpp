#include "kernels/inventory_builder.h"

#include "base/lists.h"
#include "base/result.h"

namespace rocmcheck {
namespace {

constexpr size_t kMostDistinct = 4096;

// gfx906 before gfx1030.
auto listing_order(const TargetId& target) { return std::pair(GfxTarget::parse(target.processor), target); }

}  // namespace

TargetTotal& total_of(Inventory& inventory, const TargetId& target) {
  auto& totals = inventory.targets;
  if (auto* total = first_with(totals, &TargetTotal::target, target)) return *total;
  if (totals.size() >= kMostDistinct) reject("it names more than {} targets", kMostDistinct);
  const auto order = [](const TargetTotal& total) { return listing_order(total.target); };
  return *totals.insert(std::ranges::upper_bound(totals, listing_order(target), {}, order), {.target = target});
}

void add_bundle(Inventory& inventory, const std::vector<BundleEntry>& entries) {
  std::vector<Code> codes;
  std::vector<TargetId> counted;
  for (const BundleEntry& entry : entries) {
    add_once(codes, entry.code);
    TargetTotal& total = total_of(inventory, entry.code.target);
    if (!contains(counted, entry.code.target)) ++total.bundles;
    counted.push_back(entry.code.target);
    total.bytes += entry.bytes;
    if (entry.code.version != 0) add_once(total.versions, entry.code.version);
    total.needs_hostcall = std::max(total.needs_hostcall, entry.needs_hostcall);
  }
  std::ranges::sort(codes);
  auto* kind = first_with(inventory.kinds, &BundleKind::codes, codes);
  if (kind == nullptr && inventory.kinds.size() >= kMostDistinct)
    reject("it has more than {} kinds of bundle", kMostDistinct);
  ++(kind == nullptr ? inventory.kinds.emplace_back(BundleKind{codes}) : *kind).count;
  ++inventory.bundles;
}

}  // namespace rocmcheck
