#pragma once

#include "base/result.h"
#include "model/report.h"

// Reports and captures as JSON.
namespace rocmcheck {

constexpr int kCaptureVersion = 1;

struct Capture {
  Facts facts;
  std::optional<std::string> simulation;
};

std::string report_json(const Report& report);
std::string capture_json(const Capture& capture);

// Both throw BadInput.
Report parse_report(std::string_view json);
// A report holds its facts, so it serves as a capture too.
Capture parse_capture(std::string_view json);

}  // namespace rocmcheck
