
#include "base/lists.h"
#include "report/applications.h"
#include "report/charts.h"
#include "report/fixing.h"
#include "report/formats.h"
#include "report/headline.h"
#include "report/html_gpus.h"
#include "report/pages.h"
#include "report/saved_files.h"
#include "report/secrets.h"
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
  if (areas.size() < 2) return {};
  const auto* broken = first_where(areas, [](const auto& area) { return area.second == Status::fail; });
  const auto layer = [&](const auto& area) {
    return with_status(area.second, {{"name", area.first}, {"broken", &area == broken}});
  };
  return {{"layers", mapped(areas, layer)}};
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
      const auto poses_only_with_fix = [&](const GpuEntry& gpu) {
        return gpu.effective_target == target && gpu.target != target;
      };
      const bool needs_fix = report.environment.set.contains("HSA_OVERRIDE_GFX_VERSION") &&
                             std::ranges::any_of(report.gpus, poses_only_with_fix);
      return with_status(found.status, {{"state", name_of(found.state)}, {"with_fix", needs_fix}});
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

// With several GPUs: the charts of the first and of what went wrong first, and a matrix of all.
Json workloads_view(const Report& report) {
  if (report.workloads.empty()) return {};
  Strings names;
  Strings charted_faults;
  std::vector<TorchDevice> devices;
  Json cards = Json::array();
  for (const WorkloadEntry& workload : report.workloads) {
    add_once(names, workload.name);
    add_once(devices, workload.device);
    const bool is_new_fault =
        status_of_workload(report, workload) > Status::pass && !contains(charted_faults, workload.name);
    if (is_new_fault) charted_faults.push_back(workload.name);
    if (is_new_fault || workload.device == devices.front()) cards.push_back(workload_view(report, workload));
  }
  const auto row = [&](const TorchDevice& device) {
    const auto cell = [&](const std::string& name) {
      const auto* found =
          first_where(report.workloads, [&](const auto& one) { return one.name == name && one.device == device; });
      if (found == nullptr || !found->on_gpu) return with_status(Status::skip, {{"score", "not run"}});
      return with_status(status_of_workload(report, *found), {{"score", score_of(*found->on_gpu)}});
    };
    return Json{{"device", device.str()}, {"cells", mapped(names, cell)}};
  };
  return {{"cards", cards},
          {"matrix", devices.size() > 1 ? Json{{"names", names}, {"rows", mapped(devices, row)}} : Json()}};
}

Json plan_view(const Report& report) {
  if (!report.fixing || report.fixing->steps.empty()) return {};
  const auto step_view = [](const StepEntry& step) {
    const auto safe = [](const std::string& line) { return printable(mask_secrets(line)); };
    Strings shown = mapped(step.diff, safe);
    for (const auto& command : step.commands) shown.push_back("$ " + safe(command));
    return with_status(status_of_step(step), {{"state", replace_all(name_of(step.state), "_", " ")},
                                              {"title", step.title},
                                              {"notes", trim(join(step.notes, " ") + " " + step_needs(step))},
                                              {"cautions", step.cautions},
                                              {"error", mask_secrets(step.error.value_or(""))},
                                              {"changes", block(join(shown, "\n"))}});
  };
  return {{"steps", mapped(report.fixing->steps, step_view)}};
}

Json program_view(const Report& report) {
  const Finding* watched = first_with(report.findings, &Finding::id, "program.watched"_check);
  if (watched == nullptr || watched->status != Status::pass) return {};
  return {{"title", watched->title}, {"evidence", watched->evidence}};
}

// The GPUs first.
Json facts_view(const Report& report) {
  std::vector<std::pair<std::string, std::string>> facts;
  for (const auto& [said, indices] : alike_gpus(report))
    facts.emplace_back(report.overview.is_image ? "Target" : "GPU " + number_ranges(indices), said);
  append(facts, setup_facts(report));
  const EnvironmentChange needed{report.environment.set, report.environment.unset};
  if (!needed.empty()) facts.emplace_back("Needs", needed.str());
  return mapped(facts, [](const auto& fact) { return Json{{"label", fact.first}, {"value", fact.second}}; });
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
  const auto cost = [](const auto& entry) { return Json{{"label", entry.first}, {"value", byte_size(entry.second)}}; };
  const Status verdict = report.fixing ? report.fixing->verdict : report.verdict;
  const Json view =
      with_status(report.run.complete ? verdict : Status::error,
                  {{"headline", report.fixing ? fixing_headline(report) + "." : headline(report)},
                   {"plan", plan_view(report)},
                   {"program", program_view(report)},
                   {"subject", report.subject.name},
                   {"notice", simulation_notice(report)},
                   {"run", text("rocmcheck {}, level {}, seed {}, {}", report.tool.version, name_of(report.run.level),
                                report.run.seed, report.run.started)},
                   {"summary", encode(report.summary)},
                   {"facts", facts_view(report)},
                   {"problems", findings_view(report, true)},
                   {"others", findings_view(report, false)},
                   {"applications", applications_view(report)},
                   {"stack", stack_view(report)},
                   {"gpus", gpus_view(report)},
                   {"coverage", coverage_view(report)},
                   {"costs", report.target_bytes.empty() ? Json() : Json{{"items", mapped(report.target_bytes, cost)}}},
                   {"workloads", workloads_view(report)},
                   {"soak", soak_view(report)},
                   {"operators", operators_view(report)},
                   {"scope", scope_lines(report)}});
  return with_report_inside(render_page("src/report/page.html", view), report);
}

}  // namespace rocmcheck
