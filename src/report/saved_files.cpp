#include "report/saved_files.h"

#include "model/facts_json.h"

namespace rocmcheck {
namespace {

void check_version(const Json& document, const char* key, int newest, std::string_view kind) {
  if (!document.contains(key) || !document[key].is_number_unsigned() || !document.contains("facts"))
    reject("not a {} of rocmcheck", kind);
  if (document[key] > newest) {
    reject("this {} has format version {}, and rocmcheck {} reads up to {}. Update rocmcheck.", kind,
           document[key].dump(), ROCMCHECK_VERSION, newest);
  }
}

}  // namespace

std::string report_json(const Report& report) {
  Json json = encode<Diagnosis>(report);
  json["facts"] = encode_facts(report.facts);
  return dump_json(json, 2) + "\n";
}

std::string capture_json(const Capture& capture) {
  return dump_json({{"capture_version", kCaptureVersion},
                    {"tool", encode(Tool{})},
                    {"simulation", encode(capture.simulation)},
                    {"facts", encode_facts(capture.facts)}},
                   1) +
         "\n";
}

Report parse_report(std::string_view json) {
  const Json document = parse_json(json);
  if (document.contains("capture_version")) reject("this is a capture. `rocmcheck --from` turns it into a report.");
  check_version(document, "schema_version", kReportSchemaVersion, "report");
  for (const char* key : {"verdict", "summary", "findings"}) {
    if (!document.contains(key)) reject("the report has no \"{}\"", key);
  }
  return {decode<Diagnosis>(document), decode_facts(document["facts"])};
}

Capture parse_capture(std::string_view json) {
  const Json document = parse_json(json);
  if (document.contains("schema_version")) {
    Report report = parse_report(json);
    return {std::move(report.facts), report.subject.simulation};
  }
  check_version(document, "capture_version", kCaptureVersion, "capture");
  return {decode_facts(document["facts"]), decode<std::optional<std::string>>(document.value("simulation", Json()))};
}

}  // namespace rocmcheck
