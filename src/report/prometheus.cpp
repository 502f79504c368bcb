#include <chrono>
#include <ctime>
#include <iomanip>
#include <sstream>

#include "base/lists.h"
#include "report/applications.h"
#include "report/formats.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

using Labels = std::vector<std::pair<std::string, std::string>>;

// The format wants each family in one piece, and no series twice.
class Metrics {
 public:
  void add(const std::string& name, const char* help, const Labels& labels, std::optional<double> value) {
    if (!value) return;
    const auto spell = [](const auto& label) {
      return text("{}=\"{}\"", label.first,
                  replace_all(replace_all(printable(label.second), "\\", "\\\\"), "\"", "\\\""));
    };
    Family& family = families_[name];
    family.help = help;
    family.series[labels.empty() ? "" : text("{{{}}}", join(mapped(labels, spell), ","))] = *value;
  }

  std::string str() const {
    std::string out;
    for (const auto& [name, family] : families_) {
      out += text("# HELP rocmcheck_{0} {1}\n# TYPE rocmcheck_{0} gauge\n", name, family.help);
      for (const auto& [labels, value] : family.series) out += text("rocmcheck_{}{} {}\n", name, labels, value);
    }
    return out;
  }

 private:
  struct Family {
    std::string help;
    std::map<std::string, double> series;
  };

  std::map<std::string, Family> families_;
};

std::string gpu_label(std::optional<GpuIndex> gpu) { return gpu ? gpu->str() : ""; }

std::optional<double> seconds_since_epoch(const std::string& timestamp) {
  std::tm parts{};
  const bool is_read = static_cast<bool>(std::istringstream(timestamp) >> std::get_time(&parts, "%Y-%m-%dT%H:%M:%S"));
  if (!is_read) return std::nullopt;
  using namespace std::chrono;
  const sys_days date = year(1900 + parts.tm_year) / (parts.tm_mon + 1) / parts.tm_mday;
  return duration<double>(date.time_since_epoch() + hours(parts.tm_hour) + minutes(parts.tm_min) +
                          seconds(parts.tm_sec))
      .count();
}

void add_gpus(const Report& report, Metrics& metrics) {
  for (const GpuEntry& gpu : report.gpus) {
    const Labels which = {{"gpu", gpu_label(gpu.index)}};
    metrics.add("gpu_info", "A GPU and its targets.",
                {which[0],
                 {"name", gpu.name},
                 {"target", gpu.target.value_or("")},
                 {"effective_target", gpu.effective_target.value_or("")}},
                1);
    if (gpu.memory_bytes)
      metrics.add("gpu_memory_bytes", "The GPU's memory.", which, static_cast<double>(*gpu.memory_bytes));
  }
}

void add_workloads(const Report& report, Metrics& metrics) {
  for (const WorkloadEntry& workload : report.workloads) {
    for (const auto& [side, training] :
         {std::pair("cpu", std::optional(workload.on_cpu)), std::pair("gpu", workload.on_gpu)}) {
      if (!training) continue;
      const Labels labels = {{"workload", workload.name}, {"gpu", gpu_label(workload.gpu)}, {"side", side}};
      metrics.add("workload_accuracy_ratio", "The share of test samples that were classified rightly.", labels,
                  training->accuracy);
      metrics.add("workload_duration_seconds", "How long the workload took.", labels, training->seconds);
    }
  }
}

}  // namespace

std::string render_prometheus(const Report& report) {
  Metrics metrics;
  Labels about = {{"version", report.tool.version},
                  {"subject", report.subject.name},
                  {"level", name_of(report.run.level)},
                  {"simulated", report.subject.simulation ? "true" : "false"}};
  for (const auto& [name, version] : report.overview.versions) about.emplace_back(lower(name), version);
  metrics.add("info", "What was checked.", about, 1);
  metrics.add("run_complete", "0 if the run was interrupted.", {}, report.run.complete ? 1 : 0);
  metrics.add("run_timestamp_seconds", "When the run started.", {}, seconds_since_epoch(report.run.started));
  for (const Status status : {Status::pass, Status::warn, Status::error, Status::fail, Status::skip}) {
    const Labels labels = {{"status", name_of(status)}};
    if (status != Status::skip)
      metrics.add("verdict", "1 for the verdict, 0 for the others.", labels, report.verdict == status ? 1 : 0);
    metrics.add("findings", "How many findings have each status.", labels,
                static_cast<double>(std::ranges::count(report.findings, status, &Finding::status)));
  }
  for (const Finding& finding : report.findings) {
    Labels labels = {
        {"check", finding.id.str()}, {"gpu", gpu_label(finding.gpu)}, {"waived", finding.waiver ? "true" : "false"}};
    if (const std::string other = other_application(report, finding); !other.empty())
      labels.insert(labels.end(), {"application", other});
    metrics.add("check_status", "0 skip, 1 pass, 2 warn, 3 error, 4 fail.", labels, static_cast<int>(finding.status));
  }
  add_gpus(report, metrics);
  add_workloads(report, metrics);
  return metrics.str();
}

}  // namespace rocmcheck
