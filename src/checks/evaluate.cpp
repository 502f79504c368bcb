#include "checks/evaluate.h"

#include "checks/advice.h"
#include "checks/blame.h"
#include "checks/review.h"
#include "checks/selection.h"
#include "fixes/wording.h"
#include "model/origin.h"

namespace rocmcheck {
namespace {

using Subjects = std::vector<std::optional<GpuIndex>>;

class Evaluator {
 public:
  Evaluator(const Context& context, const Selection& selection) : context_(context), selection_(selection) {}

  Evaluation run() {
    for (const Check* check : selected_checks(selection_, context_.request.level)) {
      for (const auto subject : subjects_of(*check)) judge(*check, subject);
    }
    return std::move(evaluation_);
  }

 private:
  // A check that stops its dependents, with the root cause for each subject.
  struct Blocker {
    bool is_about_amd = true;
    std::map<std::optional<GpuIndex>, CheckId> root_causes;
  };

  Subjects subjects_of(const Check& check) const {
    const bool is_other_device = check.scope == Scope::device && context_.chosen.empty();
    if (check.scope == Scope::machine || is_other_device) return {std::nullopt};
    const std::vector<GpuIndex> gpus = check.scope == Scope::every_gpu ? context_.all_gpus() : context_.chosen;
    return {gpus.begin(), gpus.end()};
  }

  std::optional<CheckId> cause_behind(const CheckId& prerequisite, const Check& check,
                                      std::optional<GpuIndex> subject) const {
    const auto found = blockers_.find(prerequisite);
    if (found == blockers_.end()) return std::nullopt;
    const auto& [is_about_amd, causes] = found->second;
    // The lack of a GPU does not stop the CPU's half.
    if (is_about_amd && !check.is_about_amd() && context_.is_cpu_half()) return std::nullopt;
    if (causes.contains(std::nullopt)) return causes.at(std::nullopt);
    if (causes.contains(subject)) return causes.at(subject);
    // A check of the whole machine is stopped by a check of each GPU only when that stops them all.
    if (!subject && causes.size() == context_.chosen.size()) return causes.begin()->second;
    return std::nullopt;
  }

  // Of several, one in the files goes first, since it will still be there once a measured fault is cured.
  std::optional<CheckId> root_cause(const Check& check, std::optional<GpuIndex> subject) const {
    std::optional<CheckId> first;
    for (const CheckId& prerequisite : check.after) {
      auto cause = cause_behind(prerequisite, check, subject);
      if (cause && is_judged_from_files(*cause)) return cause;
      if (!first) first = cause;
    }
    return first;
  }

  Outcome without_amd_hardware(const Check& check) const {
    if (check.id != "gpu.present"_check) return not_applicable();
    return skip("AMD hardware and ROCm are not checked with {}",
                context_.request.cpu_only ? "--cpu-only" : "--torch-device");
  }

  // What the files show can keep a program from running, but does not explain wrong numbers.
  bool is_independent_of(const CheckId& cause) const {
    const auto is_wrong_here = [&](const Fault& fault) {
      return fault.is_wrong_result() && fault.id.check == context_.check && fault.id.gpu == context_.subject;
    };
    return is_judged_from_files(cause) && std::ranges::any_of(context_.review->faults, is_wrong_here);
  }

  Outcome outcome_of(const Check& check, const std::optional<CheckId>& cause) const {
    if (!context_.is_inspected) return skip("Not run: interrupted");
    if (context_.request.watches_program && check.suite != Suite::program) return not_applicable();
    if (check.is_about_amd() && !context_.request.expects_amd_gpu()) return without_amd_hardware(check);
    if (!contains(check.platforms, context_.platform) || !concerns(check, context_)) return not_applicable();
    Outcome judged = check.judge(context_);
    if (!judged.applies) return not_applicable();
    if (is_skipped(check, selection_)) return skip("Left out by --skip");
    if (cause && !is_independent_of(*cause)) return left_to(*cause);
    return judged;
  }

  void block_dependents(const Check& check, std::optional<GpuIndex> subject, const CheckId& cause) {
    Blocker& blocker = blockers_[check.id];
    blocker.is_about_amd = check.is_about_amd();
    blocker.root_causes[subject] = cause;
  }

  void judge(const Check& check, std::optional<GpuIndex> subject) {
    context_.check = check.id;
    context_.subject = subject;
    const auto cause = root_cause(check, subject);
    Outcome judged = outcome_of(check, cause);
    const Status status = judged.finding.status;
    if (cause) {
      // Also where this check itself is left out.
      block_dependents(check, subject, *cause);
    } else if (judged.stops_dependents && status != Status::warn) {
      block_dependents(check, subject, judged.finding.blocked_by.value_or(check.id));
    }
    if (!judged.applies) return;
    if (check.suite != Suite::none && status != Status::skip) judged.remedied(!context_.change.empty());
    if (context_.image != nullptr && status >= Status::warn) {
      const Blame blame = blame_layers(*context_.image, judged.mentions);
      judged.evidence_lines(blame.lines);
      append(evaluation_.quoted_steps.layers, blame.quoted.layers);
      append(evaluation_.quoted_steps.variables, blame.quoted.variables);
    }
    evaluation_.findings.push_back(as_finding(std::move(judged), check.id, subject, context_.shell()));
  }

  Context context_;
  const Selection& selection_;
  std::map<CheckId, Blocker> blockers_;
  Evaluation evaluation_;
};

bool explains_change(const Finding& finding) {
  return finding.status == Status::fail && find_check(finding.id)->insists == Insists::for_change;
}

Finding unexplained_change(const Context& context) {
  return as_finding(fail("These results hold only with a change of environment")
                        .evidence("They were reached with {}", context.change)
                        .fix(change_variables(context, context.change)),
                    "run.environment"_check, std::nullopt, context.shell());
}

// The verdict is about the environment as the user has it, so results under another must come with a failure.
void explain_change(const Context& context, Evaluation& evaluation) {
  std::vector<Finding>& findings = evaluation.findings;
  if (std::ranges::none_of(findings, &Finding::remedied) || std::ranges::any_of(findings, explains_change)) return;
  Selection of_reasons;
  for (const Check& check : all_checks()) {
    if (check.insists == Insists::for_change) of_reasons.only.push_back(check.id.str());
  }
  const Evaluation second = Evaluator(context, of_reasons).run();
  std::vector<Finding> reasons = filtered(second.findings, explains_change);
  if (reasons.empty()) reasons.push_back(unexplained_change(context));
  for (const Finding& reason : reasons)
    std::erase_if(findings,
                  [&](const Finding& left_out) { return left_out.id == reason.id && left_out.gpu == reason.gpu; });
  findings.insert(findings.begin(), reasons.begin(), reasons.end());
  append(evaluation.quoted_steps.layers, second.quoted_steps.layers);
  append(evaluation.quoted_steps.variables, second.quoted_steps.variables);
}

void apply_waivers(const Policy& policy, Finding& finding) {
  if (finding.status < Status::warn) return;
  for (const WaiverRule& rule : policy.waivers) {
    if (!finding.id.matches(rule.check) || (rule.gpu && rule.gpu != finding.gpu)) continue;
    if (rule.expires && rule.expires->iso < policy.today) {
      finding.evidence.insert(finding.evidence.begin(),
                              text("Its waiver expired on {}: {}", *rule.expires, rule.reason));
      continue;
    }
    finding.waiver = Waiver{rule.reason};
    if (rule.expires) finding.waiver->expires = rule.expires->iso;
    return;
  }
}

}  // namespace

Finding as_finding(Outcome outcome, const CheckId& id, std::optional<GpuIndex> gpu, Shell shell) {
  Finding finding = std::move(outcome.finding);
  finding.id = id;
  finding.gpu = gpu;
  if (!outcome.advice.empty()) finding.fix = word_fix(std::move(outcome.advice), shell);
  return finding;
}

Evaluation evaluate_checks(const Context& context, const Selection& selection) {
  Evaluation evaluation = Evaluator(context, selection).run();
  explain_change(context, evaluation);
  for (Finding& finding : evaluation.findings) {
    if (!context.origin.name.empty() && is_of_application(finding.id)) finding.application = context.origin.name;
    apply_waivers(context.policy, finding);
  }
  return evaluation;
}

}  // namespace rocmcheck
