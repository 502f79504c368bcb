#pragma once

#include "base/result.h"
#include "model/report.h"

// Reports and captures as JSON.
namespace rocmcheck {

struct Capture {
  std::shared_ptr<const Record> record;
  std::optional<std::string> simulation;
};

std::string report_json(const Report& report);
// So that a page opens wherever a JSON report does.
std::string with_report_inside(std::string page, const Report& report);

std::string capture_json(const Capture& capture);

// Both read every released format, and throw BadInput.
// A capture is judged as it is read.
Report parse_report(std::string_view saved);
// A report holds its record, so it serves as a capture too.
Capture parse_capture(std::string_view saved);

}  // namespace rocmcheck
