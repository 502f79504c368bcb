#include "base/lists.h"
#include "report/applications.h"
#include "report/formats.h"
#include "report/headline.h"
#include "report/wording.h"

namespace rocmcheck {
namespace {

std::string xml_escaped(const std::string& line) {
  std::string safe = printable(line);
  for (const auto& [plain, entity] :
       {std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;"), std::pair("\"", "&quot;")})
    safe = replace_all(safe, plain, entity);
  return safe;
}

// JUnit has no warnings: they pass, with their text as output.
std::string element_for(const Finding& finding) {
  if (finding.waiver || finding.status == Status::skip) return "skipped";
  if (finding.status == Status::fail) return "failure";
  return finding.status == Status::error ? "error" : "";
}

std::string test_case(const Report& report, const Finding& finding) {
  const std::string other = other_application(report, finding);
  const std::string details = join(mapped(detail_lines(finding), xml_escaped), "\n");
  const std::string element = element_for(finding);
  const std::string body = element.empty()
                               ? text("<system-out>{}: {}</system-out>", name_of(finding.status), details)
                               : text(R"(<{0} message="{1}">{2}</{0}>)", element, xml_escaped(finding.title), details);
  return text("    <testcase classname=\"rocmcheck.{}\" name=\"{}{}{}\">\n      {}\n    </testcase>\n",
              xml_escaped(finding.id.area()), xml_escaped(finding.id.str()),
              finding.gpu ? text(" (GPU {})", *finding.gpu) : "", other.empty() ? "" : " in " + xml_escaped(other),
              body);
}

}  // namespace

std::string render_junit(const Report& report) {
  std::vector<Finding> findings = report.findings;
  if (!report.run.complete)
    findings.push_back({.id = "run.complete"_check, .status = Status::error, .title = headline(report)});
  const Strings elements = mapped(findings, element_for);
  const std::string counts = text(R"(tests="{}" failures="{}" errors="{}")", findings.size(),
                                  std::ranges::count(elements, "failure"), std::ranges::count(elements, "error"));
  return text(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"rocmcheck\" {0}>\n"
      "  <testsuite name=\"rocmcheck: {1}{2}\" {0} skipped=\"{3}\" timestamp=\"{4}\">\n{5}  "
      "</testsuite>\n</testsuites>\n",
      counts, xml_escaped(report.subject.name), report.subject.simulation ? " (simulated)" : "",
      std::ranges::count(elements, "skipped"), xml_escaped(trim(report.run.started, "Z")),
      join(mapped(findings, [&](const Finding& one) { return test_case(report, one); }), ""));
}

}  // namespace rocmcheck
