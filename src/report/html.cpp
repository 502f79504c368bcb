
#include "base/lists.h"
#include "report/applications.h"
#include "report/charts.h"
#include "report/formats.h"
#include "report/pages.h"
#include "report/record_json.h"
#include "report/soak.h"
#include "report/wording.h"

// Builds what page.html shows. The template escapes all of it but the charts.
namespace rocmcheck {
namespace {

Json block(const std::string& content) { return content.empty() ? Json() : Json{{"lines", trim(content, "\n")}}; }

Json findings_view(const Report& report, bool problems) {
  Json view = Json::array();
  std::vector<Fix> given;
  for (const FindingGroup& group : grouped_findings(report, Status::skip)) {
    const Finding& finding = *group.finding;
    if ((finding.status >= Status::warn) != problems) continue;
    const Fix fix = finding.fix.value_or(Fix{});
    const bool repeats = finding.fix && contains(given, fix);
    given.push_back(fix);
    view.push_back(with_status(finding.status, {{"id", finding.id.str()},
                                                {"title", subject_prefix(report, group) + finding.title},
                                                {"evidence", finding.evidence},
                                                {"remedied", finding.remedied},
                                                {"waiver", finding.waiver ? describe(*finding.waiver) : ""},
                                                {"repeats", repeats},
                                                {"fix", repeats ? "" : trim(fix.summary + " " + needs_phrase(fix))},
                                                {"commands", block(join(mapped(fix.commands, printable), "\n"))},
                                                {"reproducer", block(finding.reproducer.value_or(""))}}));
  }
  return view;
}

Json applications_view(const Report& report) {
  if (!has_other_applications(report)) return {};
  const auto row = [](const ApplicationEntry& one) {
    return with_status(one.verdict,
                       {{"name", one.name}, {"path", one.path}, {"build", describe(one)}, {"state", state_of(one)}});
  };
  return {{"rows", mapped(report.applications, row)}};
}

Json stack_view(const Report& report) {
  const auto areas = area_statuses(report);
  const auto* broken = first_where(areas, [](const auto& area) { return area.second == Status::fail; });
  return mapped(areas, [&](const auto& area) {
    return with_status(area.second, {{"name", area.first}, {"broken", &area == broken}});
  });
}

// A card for each PCI device, however many partitions it has.
Json gpus_view(const Report& report) {
  std::map<std::string, std::vector<GpuEntry>> cards;
  Strings order;
  for (const GpuEntry& gpu : report.gpus) {
    const std::string key = gpu.partition && gpu.pci ? gpu.pci->str() : gpu.index.str();
    add_once(order, key);
    cards[key].push_back(gpu);
  }
  return mapped(order, [&](const std::string& key) {
    const auto indices = mapped(cards[key], &GpuEntry::index);
    const GpuEntry& gpu = cards[key].front();
    Status worst = Status::skip;
    for (const Finding& finding : report.findings)
      worst = contains(indices, finding.gpu) ? std::max(worst, finding.status) : worst;
    Json details = Json::array();
    const auto add = [&](const char* label, const std::string& value) {
      details.push_back({{"label", label}, {"value", value}});
    };
    add("Target", gpu.target.value_or("unknown") +
                      (gpu.effective_target != gpu.target ? " as " + gpu.effective_target.value_or("unknown") : ""));
    if (gpu.partition) add("Partitions", std::to_string(indices.size()));
    if (gpu.memory_bytes) add("Memory", byte_size(*gpu.memory_bytes) + (gpu.partition ? " each" : ""));
    if (gpu.pci) add("PCI", gpu.pci->str());
    if (gpu.torch_device && !gpu.partition) add("PyTorch", gpu.torch_device->str());
    if (gpu.celsius) add("Temperature", text("{:.0f} °C", *gpu.celsius));
    if (gpu.watts) add("Power", text("{:.0f} W", *gpu.watts));
    return with_status(worst, {{"numbers", number_ranges(indices)}, {"name", gpu.name}, {"details", details}});
  });
}

Json coverage_view(const Report& report) {
  Strings targets;
  Strings components;
  for (const CoverageEntry& entry : report.coverage) {
    add_once(targets, entry.target);
    add_once(components, entry.component);
  }
  const auto row = [&](const std::string& component) {
    const auto cell = [&](const std::string& target) {
      const auto* entry = first_where(report.coverage, [&](const CoverageEntry& one) {
        return one.component == component && one.target == target;
      });
      const CoverageEntry found = entry == nullptr ? CoverageEntry{} : *entry;
      return with_status(found.status, {{"state", name_of(found.state)}});
    };
    return Json{{"component", component},
                {"path", first_with(report.coverage, &CoverageEntry::component, component)->path},
                {"cells", mapped(targets, cell)}};
  };
  return targets.empty() ? Json() : Json{{"targets", targets}, {"rows", mapped(components, row)}};
}

Json workload_view(const Report& report, const WorkloadEntry& workload) {
  const TrainingEntry on_gpu = workload.on_gpu.value_or(TrainingEntry{});
  const bool miscounts = on_gpu.recounted_accuracy && on_gpu.recounted_accuracy != on_gpu.accuracy;
  return with_status(
      status_of_workload(report, workload),
      {{"name", workload.name},
       {"where", text("{}, {} data", workload.device, workload.data)},
       {"measure",
        workload.on_cpu.accuracy ? "Test accuracy" : (workload.on_cpu.prediction ? "Prediction for x = 10" : "")},
       {"on_cpu", score_of(workload.on_cpu)},
       {"on_gpu", workload.on_gpu ? score_of(on_gpu) : "not run"},
       {"recount", miscounts ? text("{:.2f} %", 100 * on_gpu.recounted_accuracy.value_or(0)) : ""},
       {"mismatch", workload.first_mismatch ? workload.first_mismatch->operator_.str() : ""},
       {"loss", workload.on_cpu.loss.empty() ? "" : curves_svg(workload.on_cpu.loss, on_gpu.loss, false)},
       {"accuracy", workload.on_cpu.batch_accuracy.empty()
                        ? ""
                        : curves_svg(workload.on_cpu.batch_accuracy, on_gpu.batch_accuracy, true)}});
}

Json soak_view(const Report& report) {
  const std::vector<Strings> table = soak_table(report);
  if (table.empty()) return {};
  Json rows = Json::array();
  for (size_t i = 0; i < report.soak.size(); ++i)
    rows.push_back(with_status(status_of_soak(report, report.soak[i]), {{"cells", table[i + 1]}}));
  const auto chart = [](const SoakChart& one) { return Json{{"title", one.title}, {"svg", one.svg}}; };
  const auto has_error = [](const SoakEntry& entry) { return entry.first_error.has_value(); };
  return {{"duration", duration_text(report.soak.front().seconds)},
          {"headings", table.front()},
          {"rows", rows},
          {"has_error", std::ranges::any_of(report.soak, has_error)},
          {"charts", mapped(soak_charts(report), chart)}};
}

// The worst result of each operator, phase and dtype.
Json operator_rows(std::vector<OperatorEntry> results) {
  std::ranges::stable_sort(results, std::greater(), [](const OperatorEntry& result) {
    return std::pair(result.status, share_of_bound(result));
  });
  Json rows = Json::array();
  Strings seen;
  for (const OperatorEntry& result : results) {
    const std::string kind = text("{}, {}", name_of(result.phase), name_of(result.dtype));
    if (contains(seen, result.name.str() + kind)) continue;
    seen.push_back(result.name.str() + kind);
    const std::string error = std::isfinite(result.error) ? text("{:.2g}", result.error) : "not finite";
    rows.push_back(with_status(result.status, {{"name", result.name.str()},
                                               {"kind", kind},
                                               {"error", result.mishap.empty() ? error : result.mishap},
                                               {"bound", result.bound > 0 ? text("{:.2g}", result.bound) : "exact"}}));
  }
  return rows;
}

// Over all devices together, so that the page stays small on a machine with many.
Json operators_view(const Report& report) {
  std::map<CheckId, std::vector<OperatorEntry>> by_check;
  for (const OperatorEntry& entry : report.overview.operators) by_check[entry.check].push_back(entry);
  std::vector<CheckId> order;
  std::map<CheckId, Status> worst;
  for (const Finding& finding : report.findings) {
    if (by_check.contains(finding.id)) add_once(order, finding.id);
    worst[finding.id] = std::max(worst[finding.id], finding.status);
  }
  const auto group = [&](const CheckId& check) {
    const auto& results = by_check.at(check);
    return with_status(worst.at(check),
                       {{"check", check.str()}, {"chart", errors_svg(results)}, {"rows", operator_rows(results)}});
  };
  return order.empty() ? Json() : Json{{"axis", errors_axis_svg()}, {"groups", mapped(order, group)}};
}

}  // namespace

std::string render_html(const Report& report) {
  const auto version = [](const auto& entry) { return Json{{"label", entry.first}, {"value", entry.second}}; };
  const auto cost = [](const auto& entry) { return Json{{"label", entry.first}, {"value", byte_size(entry.second)}}; };
  const Json view = with_status(
      report.run.complete ? report.verdict : Status::error,
      {{"headline", headline(report)},
       {"subject", report.subject.name},
       {"notice", simulation_notice(report)},
       {"run", text("rocmcheck {}, level {}, seed {}, {}", report.tool.version, name_of(report.run.level),
                    report.run.seed, report.run.started)},
       {"summary", encode(report.summary)},
       {"versions", mapped(report.overview.versions, version)},
       {"problems", findings_view(report, true)},
       {"others", findings_view(report, false)},
       {"applications", applications_view(report)},
       {"stack", stack_view(report)},
       {"gpus", report.gpus.empty() ? Json() : Json{{"cards", gpus_view(report)}}},
       {"coverage", coverage_view(report)},
       {"costs", report.target_bytes.empty() ? Json() : Json{{"items", mapped(report.target_bytes, cost)}}},
       {"workloads", report.workloads.empty()
                         ? Json()
                         : Json{{"cards", mapped(notable_workloads(report),
                                                 [&](const auto& one) { return workload_view(report, one); })}}},
       {"soak", soak_view(report)},
       {"operators", operators_view(report)},
       {"scope", scope_lines(report)},
       {"facts", block(dump_json(encode_record_in_brief(*report.record), 1))}});
  return render_page("src/report/page.html", view);
}

}  // namespace rocmcheck
