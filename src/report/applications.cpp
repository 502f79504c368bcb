#include "report/applications.h"

#include "base/lists.h"

namespace rocmcheck {

const ApplicationEntry* main_application(const Report& report) {
  return first_with(report.applications, &ApplicationEntry::is_main, true);
}

bool has_other_applications(const Report& report) {
  return first_with(report.applications, &ApplicationEntry::is_main, false) != nullptr;
}

std::string other_application(const Report& report, const Finding& finding) {
  const ApplicationEntry* main = main_application(report);
  if (report.overview.is_of_program || (main != nullptr && finding.application == main->name)) return {};
  return finding.application.value_or("");
}

std::string describe(const ApplicationEntry& application) {
  Strings parts;
  if (application.version)
    parts.push_back((application.kind == AppKind::python ? "PyTorch " : "") + *application.version);
  if (application.installer) parts.push_back(replace_all(*application.installer, "_", " "));
  return join(parts);
}

std::string state_of(const ApplicationEntry& application) {
  if (application.variables.empty()) return application.summary + ".";
  return text("{}. It needs {}.", application.summary, application.variables);
}

}  // namespace rocmcheck
