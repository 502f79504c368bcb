#include "report/html_gpus.h"

#include "base/lists.h"
#include "report/applications.h"
#include "report/pages.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

// However many partitions each has.
std::vector<std::vector<GpuEntry>> cards_of(const Report& report) {
  std::vector<std::vector<GpuEntry>> cards;
  for (const GpuEntry& gpu : report.gpus) {
    auto* same =
        first_where(cards, [&](const auto& card) { return gpu.partition && gpu.pci && card[0].pci == gpu.pci; });
    (same != nullptr ? *same : cards.emplace_back()).push_back(gpu);
  }
  return cards;
}

std::string details_of(const std::vector<GpuEntry>& card) {
  const GpuEntry& gpu = card.front();
  Strings details;
  if (gpu.pci) details.push_back(gpu.pci->str());
  if (gpu.partition) {
    details.push_back(count_of(card.size(), "partition"));
  } else if (gpu.torch_device) {
    details.push_back(gpu.torch_device->str());
  }
  if (gpu.celsius) details.push_back(text("{:.0f} °C", *gpu.celsius));
  if (gpu.watts) details.push_back(text("{:.0f} W", *gpu.watts));
  return join(details);
}

}  // namespace

Json gpus_view(const Report& report) {
  if (report.gpus.empty()) return {};
  const auto findings = filtered(report.findings, [&](const Finding& finding) {
    return finding.gpu && (main_application(report) == nullptr || other_application(report, finding).empty());
  });
  Strings areas;
  for (const auto& [area, status] : area_statuses(report)) {
    if (first_with(findings, [](const Finding& one) { return one.id.area(); }, area) != nullptr) areas.push_back(area);
  }
  // What all share stands at the top of the page.
  const bool are_alike = alike_gpus(report).size() == 1;
  const auto row = [&](const std::vector<GpuEntry>& card) {
    const auto indices = mapped(card, &GpuEntry::index);
    const auto cell = [&](const std::string& area) {
      Status worst = Status::skip;
      for (const Finding& finding : findings) {
        if (contains(indices, finding.gpu) && finding.id.area() == area) worst = std::max(worst, finding.status);
      }
      return with_status(worst, Json::object());
    };
    return Json{{"numbers", number_ranges(indices)},
                {"name", are_alike ? "" : describe(card.front())},
                {"details", details_of(card)},
                {"cells", mapped(areas, cell)}};
  };
  return {{"areas", areas}, {"rows", mapped(cards_of(report), row)}};
}

}  // namespace rocmcheck
