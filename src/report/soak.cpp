#include "report/soak.h"

#include <cmath>

#include "base/lists.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

using Reading = std::optional<double> SoakSample::*;

// The next of 1, 1.2, 1.5, 2, 3 and so on, times a power of ten.
double round_top(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  for (const double step : {1.2, 1.6, 2.0, 3.0, 4.0, 6.0, 8.0}) {
    if (step * decade >= value) return step * decade;
  }
  return 10 * decade;
}

class TimeChart {
 public:
  TimeChart(const Report& report, Reading reading, double scale) : report_(report), reading_(reading), scale_(scale) {
    for (const auto& samples : report.overview.soak_samples) {
      for (const SoakSample& sample : samples) {
        if (const auto value = value_of(sample)) top_ = std::max(top_, *value);
        seconds_ = std::max(seconds_, sample.seconds);
      }
    }
    if (top_ > 0) top_ = round_top(top_);
  }

  // Empty where nothing was read.
  std::string svg(const std::string& title) const {
    if (top_ <= 0) return {};
    std::string sound;
    std::string troubled;
    for (size_t i = 0; i < std::min(report_.soak.size(), report_.overview.soak_samples.size()); ++i) {
      const SoakEntry& entry = report_.soak[i];
      const bool is_troubled = status_of_soak(report_, entry) >= Status::warn;
      (is_troubled ? troubled : sound) += text(R"(<path class="{}" d="{}"/>)", is_troubled ? "troubled" : "sound",
                                               path_of(report_.overview.soak_samples[i]));
      if (entry.first_error)
        troubled += text(R"(<path class="moment" d="M{:.1f} {}V{}"/>)", x_of(entry.first_error->seconds), kTopEdge,
                         kBottomEdge);
    }
    return text(R"(<svg viewBox="0 0 320 142" role="img" aria-label="{} during the soak">{}{}{}</svg>)", title, axes(),
                sound, troubled);
  }

 private:
  static constexpr double kLeftEdge = 40;
  static constexpr double kRightEdge = 312;
  static constexpr double kTopEdge = 10;
  static constexpr double kBottomEdge = 122;

  std::optional<double> value_of(const SoakSample& sample) const {
    const auto& value = sample.*reading_;
    if (value && *value >= 0 && *value < 1e12) return *value * scale_;
    return std::nullopt;
  }

  double x_of(double seconds) const {
    return kLeftEdge + ((kRightEdge - kLeftEdge) * std::min(seconds / seconds_, 1.0));
  }
  double y_of(double value) const { return kBottomEdge - ((kBottomEdge - kTopEdge) * value / top_); }

  std::string axes() const {
    std::string out;
    for (const double level : {0.0, top_ / 2, top_}) {
      out +=
          text(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5:g}</text>)",
               kLeftEdge, y_of(level), kRightEdge, kLeftEdge - 6, y_of(level) + 4, level);
    }
    return out + text(R"(<text x="{}" y="138">start</text><text x="{}" y="138" text-anchor="end">{}</text>)", kLeftEdge,
                      kRightEdge, duration_text(seconds_));
  }

  // A sample without the reading breaks the line. One that stands alone is a dot.
  std::string path_of(const std::vector<SoakSample>& samples) const {
    std::string path;
    bool is_drawing = false;
    for (const SoakSample& sample : samples) {
      const auto value = value_of(sample);
      if (value)
        path += text("{}{:.1f} {:.1f}{}", is_drawing ? 'L' : 'M', x_of(sample.seconds), y_of(*value),
                     is_drawing ? "" : "h0");
      is_drawing = value.has_value();
    }
    return path;
  }

  const Report& report_;
  Reading reading_;
  double scale_;
  double top_ = 0;
  double seconds_ = 1;
};

std::string degrees(std::optional<double> celsius) { return celsius ? text("{:.0f} C", *celsius) : "-"; }

std::string describe_first_error(const SoakEntry& entry) {
  if (!entry.first_error) return "none";
  const std::string when = duration_text(entry.first_error->seconds);
  return entry.first_error->celsius ? text("{}, {}", when, degrees(entry.first_error->celsius)) : when;
}

}  // namespace

std::vector<Strings> soak_table(const Report& report) {
  if (report.soak.empty()) return {};
  std::vector<Strings> rows = {{"Soak", "Results", "Hottest", "Best TFLOP/s", "First error"}};
  for (const SoakEntry& entry : report.soak) {
    double best = 0;
    for (const auto& [dtype, gflops] : entry.gflops) best = std::max(best, gflops);
    rows.push_back({device_name(entry), std::to_string(entry.results), degrees(entry.hottest_celsius),
                    best > 0 ? text("{:.4g}", best / 1e3) : "-", describe_first_error(entry)});
  }
  return rows;
}

std::vector<SoakChart> soak_charts(const Report& report) {
  std::vector<SoakChart> charts;
  const auto add = [&](const std::string& title, Reading reading, double scale) {
    if (std::string svg = TimeChart(report, reading, scale).svg(title); !svg.empty())
      charts.push_back({title, std::move(svg)});
  };
  add("Temperature of the hottest sensor, in °C", &SoakSample::celsius, 1);
  add("Power, in W", &SoakSample::watts, 1);
  add("Clock, in MHz", &SoakSample::megahertz, 1);
  add("Throughput of the products, in TFLOP/s", &SoakSample::gflops, 1e-3);
  return charts;
}

}  // namespace rocmcheck
