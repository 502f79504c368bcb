#include "checks/explanation.h"

#include "checks/evaluate.h"
#include "checks/install_advice.h"
#include "checks/known_bugs.h"
#include "checks/table.h"
#include "model/record.h"

namespace rocmcheck {
namespace {

const Finding* worst_finding(const std::vector<Finding>& findings, const CheckId& id) {
  const Finding* worst = nullptr;
  for (const Finding& finding : findings) {
    if (finding.id == id && (worst == nullptr || finding.status > worst->status)) worst = &finding;
  }
  return worst;
}

// The known bugs that apply to one of the GPUs, and that give what was seen.
std::vector<Finding> sighted_bugs(const Record& record, const Sightings& sightings) {
  Context context(record);
  std::vector<Finding> findings;
  for (const GpuIndex gpu : context.chosen) {
    context.subject = gpu;
    for (const CheckId& check : known_bug_checks()) {
      for (const auto& [bug, evidence] : bugs_that_apply(context, check)) {
        if (!sightings.show(*bug) || first_with(findings, &Finding::title, bug->title) != nullptr) continue;
        findings.push_back(as_finding(warn("{}", bug->title).evidence("{}", evidence).fix(bug_advice(context, *bug)),
                                      check, std::nullopt, context.shell()));
      }
    }
  }
  return findings;
}

// For a check that left no finding.
bool could_apply(const Context& context, const CheckId& id, bool is_from_paste) {
  const Check& check = *find_check(id);
  // A paste may not show that it is from WSL or from an image.
  if (is_from_paste && context.windows == nullptr) return check.platforms != std::vector{PlatformKind::windows};
  return contains(check.platforms, context.platform) && (is_from_paste || check.level > context.request.level);
}

// Errors that a fault inside ROCm or PyTorch can give.
bool may_come_from_build(const ErrorPattern* error) {
  return error != nullptr && error->shows && error->shows != Trouble::memory && error->shows != Trouble::no_gpu;
}

class Ranking {
 public:
  void add(const Finding& finding) {
    if (first_with(findings_, &Finding::title, finding.title) == nullptr) findings_.push_back(finding);
  }
  void add(const std::vector<Finding>& findings, Status status) {
    for (const Finding& finding : findings) {
      if (finding.status == status) add(finding);
    }
  }
  std::vector<Finding> first(size_t most) const {
    return {findings_.begin(), findings_.begin() + static_cast<ptrdiff_t>(std::min(most, findings_.size()))};
  }

 private:
  std::vector<Finding> findings_;
};

}  // namespace

Explanation explain_errors(const ErrorSearch& search, Report report, bool is_from_paste) {
  constexpr size_t kMostShown = 4;
  Explanation explanation{.errors = search.ranked(), .is_from_paste = is_from_paste};
  const Context context(*report.record);
  const ErrorPattern* error = explanation.errors.empty() ? nullptr : explanation.errors.front().pattern;
  if (error != nullptr) explanation.advice = error->advice_on(context.windows != nullptr);
  std::vector<Finding> of_causes;
  for (const ErrorCause& cause : error != nullptr ? error->causes : std::vector<ErrorCause>{}) {
    const Finding* finding = worst_finding(report.findings, cause.check);
    const Status status = finding == nullptr ? Status::skip : finding->status;
    if (status == Status::skip && (finding != nullptr || could_apply(context, cause.check, is_from_paste)))
      explanation.open_causes.push_back(cause);
    if (status == Status::pass) explanation.ruled_out.push_back(cause.check);
    if (status >= Status::warn) of_causes.push_back(*finding);
  }

  Ranking ranking;
  ranking.add(of_causes, Status::fail);
  ranking.add(sighted_bugs(*report.record, {.messages = search.bug_messages()}), Status::warn);
  // Whatever else is broken can be behind any error. A machine without a GPU is hardly the one in question.
  const bool is_harmless = error != nullptr && error->kind == ErrorKind::harmless;
  if (!report.gpus.empty() && !is_harmless) ranking.add(report.findings, Status::fail);
  ranking.add(of_causes, Status::error);
  ranking.add(of_causes, Status::warn);
  // Memory mostly runs out because the model is too large.
  if (error != nullptr && error->shows && error->shows != Trouble::memory)
    ranking.add(sighted_bugs(*report.record, {.troubles = {*error->shows}}), Status::warn);
  const bool is_unexplained = ranking.first(1).empty();
  // A known error has said which warnings bear on it, and those checks were ranked above.
  if (!report.gpus.empty() &&
      (error == nullptr || error->kind == ErrorKind::symptom || error->kind == ErrorKind::generic))
    ranking.add(report.findings, Status::warn);
  if (is_unexplained && may_come_from_build(error)) explanation.doubt_about_build = doubt_about_build(context);
  report.findings = ranking.first(kMostShown);
  std::erase_if(explanation.ruled_out,
                [&](const CheckId& id) { return worst_finding(report.findings, id) != nullptr; });
  explanation.report = std::move(report);
  return explanation;
}

}  // namespace rocmcheck
