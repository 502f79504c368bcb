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

std::optional<double> as_number(std::optional<uint64_t> count) {
  if (!count) return std::nullopt;
  return static_cast<double>(*count);
}

Labels with_label(Labels labels, const std::string& name, const std::string& value) {
  labels.emplace_back(name, value);
  return labels;
}

void add_sensors(const Health& health, const Labels& gpu, Metrics& metrics) {
  for (const Temperature& reading : health.sensors.temperatures) {
    const Labels labels = with_label(gpu, "sensor", name_of(reading.sensor));
    metrics.add("gpu_temperature_celsius", "A sensor's reading.", labels, reading.celsius);
    metrics.add("gpu_temperature_limit_celsius", "Where the card throttles.", labels, reading.critical);
  }
  metrics.add("gpu_power_watts", "What the card draws.", gpu, health.sensors.watts);
  metrics.add("gpu_power_cap_watts", "What the card may draw.", gpu, health.power_cap_watts);
  if (health.sensors.megahertz)
    metrics.add("gpu_clock_hertz", "The shaders' clock.", gpu, *health.sensors.megahertz * 1e6);
  if (const auto& ticks = health.metrics.throttle_ticks) {
    for (const auto& [reason, count] : {std::pair("power", ticks->power),
                                        {"chip_heat", ticks->socket_heat},
                                        {"memory_heat", ticks->memory_heat},
                                        {"regulator_heat", ticks->regulator_heat},
                                        {"prochot", ticks->by_board}}) {
      metrics.add("gpu_throttled_ratio", "The share of the time since the firmware started.",
                  with_label(gpu, "reason", reason), static_cast<double>(count) / static_cast<double>(ticks->all));
    }
  }
}

void add_errors(const ErrorCounters& errors, const Labels& gpu, Metrics& metrics) {
  for (const ErrorCount& count : errors.blocks) {
    for (const auto& [kind, number] : {std::pair("uncorrectable", count.uncorrectable),
                                       {"correctable", count.correctable},
                                       {"deferred", count.deferred}}) {
      metrics.add("gpu_errors", "Hardware errors since the driver was loaded.",
                  with_label(with_label(gpu, "block", count.block), "kind", kind), as_number(number));
    }
  }
  if (const auto& pages = errors.bad_pages) {
    for (const auto& [state, number] :
         {std::pair("retired", pages->retired), {"pending", pages->pending}, {"failed", pages->unretirable}})
      metrics.add("gpu_bad_pages", "Bad pages of the GPU's memory.", with_label(gpu, "state", state),
                  as_number(number));
  }
}

void add_links(const Readings& readings, const Labels& gpu, Metrics& metrics) {
  const Health& health = readings.health;
  metrics.add("gpu_pcie_lanes", "The link's width under load.", gpu, as_number(readings.link_width));
  if (readings.link_speed)
    metrics.add("gpu_pcie_transfers_per_second", "Each lane's speed under load.", gpu, *readings.link_speed * 1e9);
  metrics.add("gpu_pcie_replays", "Transfers that were repeated.", gpu, as_number(health.pcie_replays));
  metrics.add("gpu_pcie_recoveries", "How often the link was retrained.", gpu,
              as_number(health.metrics.pcie_recoveries));
  for (const auto& [kind, member] : {std::pair("correctable", &AerCount::correctable),
                                     {"nonfatal", &AerCount::nonfatal},
                                     {"fatal", &AerCount::fatal}}) {
    if (!health.aer.empty())
      metrics.add("gpu_pcie_errors", "AER's counts, with the bridges above the card.", with_label(gpu, "kind", kind),
                  as_number(health.aer_total(member)));
  }
  const GpuMetrics& ports = health.metrics;
  if (ports.xgmi_ports_up.empty() && ports.xgmi_ports_down.empty()) return;
  metrics.add("gpu_xgmi_links", "XGMI links in each state.", with_label(gpu, "state", "up"),
              as_number(ports.xgmi_ports_up.size()));
  metrics.add("gpu_xgmi_links", "XGMI links in each state.", with_label(gpu, "state", "down"),
              as_number(ports.xgmi_ports_down.size()));
}

void add_joint_work(const Report& report, Metrics& metrics) {
  for (const CollectiveEntry& entry : report.collectives) {
    metrics.add("collective_bus_bytes_per_second", "Bus bandwidth at the largest size.",
                {{"collective", entry.check.name()}}, entry.bus_bytes_per_second);
  }
  for (const SoakEntry& entry : report.soak) {
    const Labels gpu = {{"gpu", gpu_label(entry.gpu)}};
    metrics.add("soak_duration_seconds", "How long the soak ran.", {}, entry.seconds);
    metrics.add("soak_results", "Results that were checked and right.", gpu, as_number(entry.results));
    metrics.add("soak_hottest_celsius", "The highest reading under load.", gpu, entry.hottest_celsius);
    for (const auto& [dtype, gflops] : entry.gflops)
      metrics.add("soak_flops_per_second", "Throughput of the checked products.", with_label(gpu, "dtype", dtype),
                  gflops * 1e9);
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
  for (const Readings& readings : report.overview.readings) {
    const Labels gpu = {{"gpu", gpu_label(readings.gpu)}};
    add_sensors(readings.health, gpu, metrics);
    add_errors(readings.health.errors, gpu, metrics);
    add_links(readings, gpu, metrics);
  }
  add_joint_work(report, metrics);
  add_workloads(report, metrics);
  return metrics.str();
}

}  // namespace rocmcheck
