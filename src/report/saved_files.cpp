#include "report/saved_files.h"

#include "checks/judge.h"
#include "checks/kernels.h"
#include "checks/overview.h"
#include "report/format_1.h"
#include "report/record_json.h"

namespace rocmcheck {
namespace {

constexpr int kCaptureVersion = 2;
constexpr std::string_view kStartInPage = R"(<script type="application/json" id="rocmcheck-report">)";

void check_version(const Json& document, const char* key, int newest, std::string_view kind) {
  if (!document.contains(key) || !document[key].is_number_unsigned() || !document.contains("facts"))
    reject("not a {} of rocmcheck", kind);
  if (document[key] > newest) {
    reject("this {} has format version {}, and rocmcheck {} reads up to {}. Update rocmcheck.", kind,
           document[key].dump(), ROCMCHECK_VERSION, newest);
  }
}

// A report's version stands for its released keys, and says nothing about the inside of its facts.
bool has_facts_of_format_1(const Json& document) {
  if (document.contains("capture_version")) return document["capture_version"] < kCaptureVersion;
  return !document["facts"].contains("inspection");
}

std::shared_ptr<const Record> record_in(const Json& document) {
  if (has_facts_of_format_1(document)) return decode_record(migrate_from_format_1(document["facts"]));
  return decode_record(document["facts"]);
}

// Release 0.1.0 saved each component's state, and not what that means.
void add_coverage_statuses(Report& report) {
  const std::vector<CoverageEntry> judged = coverage_table(Context(*report.record));
  for (CoverageEntry& entry : report.coverage) {
    for (const CoverageEntry& other : judged) {
      if (other.component == entry.component && other.target == entry.target) entry.status = other.status;
    }
  }
}

Report report_in(const Json& document) {
  check_version(document, "schema_version", kReportSchemaVersion, "report");
  for (const char* key : {"verdict", "summary", "findings"}) {
    if (!document.contains(key)) reject("the report has no \"{}\"", key);
  }
  Report report{decode<Diagnosis>(document), record_in(document)};
  report.overview = overview_of(*report.record);
  if (has_facts_of_format_1(document)) add_coverage_statuses(report);
  return report;
}

Capture capture_in(const Json& document) {
  check_version(document, "capture_version", kCaptureVersion, "capture");
  return {record_in(document), decode<std::optional<std::string>>(document.value("simulation", Json()))};
}

Json document_in(std::string_view saved) {
  if (saved.find_first_not_of(" \t\r\n") == std::string_view::npos) reject("the file is empty");
  if (!trim(saved.substr(0, 16), "\xef\xbb\xbf \r\n").starts_with('<')) return parse_json(saved);
  const size_t start = saved.rfind(kStartInPage);
  if (start == std::string_view::npos)
    reject("this page holds no report. It is cut short, or from before rocmcheck 0.2; ask for the JSON report");
  saved.remove_prefix(start + kStartInPage.size());
  return parse_json(saved.substr(0, saved.find('<')));
}

Json report_document(const Report& report) {
  Json json = encode<Diagnosis>(report);
  json["facts"] = encode_record(*report.record);
  return json;
}

}  // namespace

std::string report_json(const Report& report) { return dump_json(report_document(report), 2) + "\n"; }

std::string with_report_inside(std::string page, const Report& report) {
  // Without a "<", no text from the machine can end the element.
  const std::string json = replace_all(dump_json(report_document(report)), "<", "\\u003c");
  return page.insert(page.rfind("</body>"), text("{}{}</script>\n", kStartInPage, json));
}

std::string capture_json(const Capture& capture) {
  const Json json = {{"capture_version", kCaptureVersion},
                     {"tool", encode(Tool{})},
                     {"simulation", encode(capture.simulation)},
                     {"facts", encode_record(*capture.record)}};
  return dump_json(json, 1) + "\n";
}

Report parse_report(std::string_view saved) {
  const Json document = document_in(saved);
  if (!document.contains("capture_version")) return report_in(document);
  const Capture capture = capture_in(document);
  return judge(capture.record, {}, {SubjectKind::capture, std::string(kUnnamedMachine), capture.simulation});
}

Capture parse_capture(std::string_view saved) {
  const Json document = document_in(saved);
  if (!document.contains("schema_version")) return capture_in(document);
  const Report report = report_in(document);
  return {report.record, report.subject.simulation};
}

}  // namespace rocmcheck
