#include "checks/evaluate.h"

#include <set>

#include "checks/areas.h"

namespace rocmcheck {
namespace {

using Subjects = std::vector<std::optional<int>>;

// With their prerequisites.
std::set<std::string> selected_ids(const Selection& selection, Level level) {
  std::set<std::string> ids;
  const auto& checks = all_checks();
  for (auto check = checks.rbegin(); check != checks.rend(); ++check) {
    const bool is_named =
        selection.only.empty() || matches_any(selection.only, check->id) || matches_any(selection.require, check->id);
    if (check->level > level || !(is_named || ids.contains(check->id))) continue;
    ids.insert(check->id);
    ids.insert(check->after.begin(), check->after.end());
  }
  return ids;
}

class Evaluator {
 public:
  Evaluator(const Facts& facts, const Selection& selection)
      : context_(facts, selection.policy), selection_(selection) {}

  Evaluation run() {
    const auto selected = selected_ids(selection_, context_.facts.request.level);
    for (const Check& check : all_checks()) {
      if (!selected.contains(check.id)) continue;
      for (const auto subject : subjects_of(check)) judge(check, subject);
    }
    return std::move(evaluation_);
  }

 private:
  struct Blocker {
    bool is_about_amd = true;
    std::map<std::optional<int>, std::string> root_causes;
  };

  Subjects subjects_of(const Check& check) const {
    const std::vector<int> gpus =
        check.scope == Scope::every_gpu ? mapped(context_.facts.gpus, &Gpu::index) : context_.chosen;
    const bool has_own_subject = check.scope == Scope::machine || (check.scope == Scope::device && gpus.empty());
    return has_own_subject ? Subjects{std::nullopt} : Subjects(gpus.begin(), gpus.end());
  }

  // A check of the whole machine is stopped by a check of each GPU only when that stops them all.
  std::optional<std::string> root_cause(const Check& check, std::optional<int> subject) const {
    for (const auto& id : check.after) {
      const auto found = blockers_.find(id);
      if (found == blockers_.end() || (found->second.is_about_amd && !check.is_about_amd && context_.is_cpu_half()))
        continue;
      const auto& causes = found->second.root_causes;
      if (causes.contains(std::nullopt)) return causes.at(std::nullopt);
      if (causes.contains(subject)) return causes.at(subject);
      if (!subject && causes.size() == context_.chosen.size()) return causes.begin()->second;
    }
    return std::nullopt;
  }

  Outcome outcome_of(const Check& check) const {
    const Request& request = context_.facts.request;
    if (check.is_about_amd && !request.expects_amd_gpu()) {
      return check.id == "gpu.present" ? skip("AMD hardware and ROCm are not checked with {}",
                                              request.cpu_only ? "--cpu-only" : "--torch-device")
                                       : not_applicable();
    }
    const Strings about_the_host = {
        "gpu.*", "driver.*", "access.*", "container.*", "wsl.*", "pcie.*", "visibility.integrated"};
    if (context_.facts.image && matches_any(about_the_host, check.id)) return not_applicable();
    Outcome judged = check.judge(context_);
    const auto cause = root_cause(check, context_.subject);
    if (!judged.applies) return judged.blocks(false);
    if (matches_any(selection_.skip, check.id)) return skip("Left out by --skip");
    if (judged.is_pending && !context_.facts.complete) judged.finding.title = "Not run: interrupted";
    return cause ? left_to(*cause) : judged;
  }

  void judge(const Check& check, std::optional<int> subject) {
    context_.subject = subject;
    Outcome judged = outcome_of(check);
    // What blocks a check also blocks its dependents, even where that check is left out.
    auto cause = root_cause(check, subject);
    if (!cause && judged.stops_dependents) cause = judged.finding.blocked_by.value_or(check.id);
    if (cause) {
      blockers_[check.id].is_about_amd = check.is_about_amd;
      blockers_[check.id].root_causes[subject] = *cause;
    }
    if (!judged.applies) return;
    Finding& finding = evaluation_.findings.emplace_back(std::move(judged.finding));
    finding.id = check.id;
    finding.gpu = subject;
    if (check.needs != Stage::files && finding.status != Status::skip)
      finding.remedied = !context_.facts.remedy.change.empty();
    if (const auto& image = context_.facts.image; image && finding.status >= Status::warn)
      blame_layers(*image, finding);
    if (judged.is_pending) evaluation_.pending.push_back({&check, subject});
  }

  Context context_;
  const Selection& selection_;
  std::map<std::string, Blocker> blockers_;
  Evaluation evaluation_;
};

void apply_waivers(const Policy& policy, Finding& finding) {
  for (const WaiverRule& rule : policy.waivers) {
    if (finding.status < Status::warn || finding.waiver || !matches_glob(rule.check, finding.id) ||
        (rule.gpu && rule.gpu != finding.gpu))
      continue;
    if (rule.expires && rule.expires->iso < policy.today) {
      finding.evidence.insert(finding.evidence.begin(),
                              text("Its waiver expired on {}: {}", *rule.expires, rule.reason));
    } else {
      finding.waiver = Waiver{rule.reason, rule.expires ? std::optional(rule.expires->iso) : std::nullopt};
    }
  }
}

void fail_as_required(Finding& finding, const std::string& why) {
  finding.evidence.insert(finding.evidence.begin(), finding.title);
  finding.title = text("{} is required, and {}", finding.id, why);
  finding.status = Status::fail;
  if (!finding.fix) finding.fix = Fix{"Run where this check can pass, or narrow --require."};
}

void enforce_requirement(const Facts& facts, const std::string& glob, std::vector<Finding>& findings) {
  const auto has_failed = [&](const std::string& id) {
    return std::ranges::any_of(findings, [&](const Finding& other) {
      return other.id == id && other.status == Status::fail && !other.waiver;
    });
  };
  const bool has_gpu = facts.request.torch_device.empty() ? !facts.request.cpu_only && !facts.gpus.empty()
                                                          : facts.request.torch_device != "cpu";
  bool matched = false;
  for (Finding& finding : findings) {
    if (!matches_glob(glob, finding.id)) continue;
    matched = true;
    finding.waiver.reset();
    const bool is_on_device = first_with(all_checks(), &Check::id, finding.id)->scope == Scope::device;
    if (finding.status == Status::fail || (finding.blocked_by && has_failed(*finding.blocked_by))) continue;
    if (finding.status != Status::pass) {
      fail_as_required(finding, finding.status == Status::skip ? "did not run" : "did not pass");
    } else if (is_on_device && !has_gpu) {
      fail_as_required(finding, "ran only on the CPU");
    }
  }
  // A glob such as workload.* does not ask for the full level, but one that reaches any other level asks for that.
  const Check* check = first_where(all_checks(), [&](const Check& one) {
    return matches_glob(glob, one.id) && (!matched || (one.level > facts.request.level && one.level < Level::full));
  });
  if (check == nullptr || first_with(findings, &Finding::id, check->id) != nullptr) return;
  const bool is_above = check->level > facts.request.level;
  findings.push_back({.id = check->id,
                      .title = is_above ? text("It belongs to --level {}", name_of(check->level))
                                        : "It does not apply to this machine"});
  fail_as_required(findings.back(), "did not run");
}

}  // namespace

Evaluation evaluate_checks(const Facts& facts, const Selection& selection, bool is_final) {
  Evaluation evaluation = Evaluator(facts, selection).run();
  for (Finding& finding : evaluation.findings) apply_waivers(selection.policy, finding);
  if (!is_final) return evaluation;
  for (const auto& glob : selection.require) enforce_requirement(facts, glob, evaluation.findings);
  return evaluation;
}

Result<void> validate_selection(const Selection& selection, Level level) {
  const Strings ids = check_ids();
  for (const auto& [option, globs] : {std::pair("--only", &selection.only), std::pair("--skip", &selection.skip),
                                      std::pair("--require", &selection.require)}) {
    for (const auto& glob : *globs) {
      if (std::ranges::any_of(ids, [&](const auto& id) { return matches_glob(glob, id); })) continue;
      return failure("{} {} matches no check.{} `rocmcheck explain` lists them.", option, glob, suggestion(glob, ids));
    }
  }
  const auto is_left = [&](const Check& check) {
    return check.level <= level && (selection.only.empty() || matches_any(selection.only, check.id)) &&
           !matches_any(selection.skip, check.id);
  };
  if (std::ranges::none_of(all_checks(), is_left))
    return failure("the selection matches no check at --level {}", name_of(level));
  return {};
}

}  // namespace rocmcheck
