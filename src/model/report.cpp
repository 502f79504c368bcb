#include "model/report.h"

namespace rocmcheck {

void Diagnosis::tally() {
  const auto count = [&](Status status) {
    return static_cast<int>(std::ranges::count(findings, status, &Finding::status));
  };
  summary = {count(Status::pass), count(Status::warn), count(Status::fail), count(Status::skip), count(Status::error)};
  verdict = Status::pass;
  for (const Finding& finding : findings) {
    if (!finding.waiver) verdict = std::max(verdict, finding.status);
  }
}

}  // namespace rocmcheck
