// Steps that change variables: a line is taken out where it is wrong, and each application gets its own setting.
#include "catalog/workarounds.h"
#include "checks/applications.h"
#include "fixes/foreign_lines.h"
#include "fixes/own_files.h"
#include "mending/own_settings.h"
#include "model/gpu_variables.h"
#include "os/account_variables.h"
#include "predict/runtime_view.h"

namespace rocmcheck {
namespace {

// What an application's findings ask of its variables.
struct Wish {
  const Assessment* assessment;
  EnvironmentChange change;
  std::vector<Finding> findings;
  Strings vanishing;  // Those whose lines a step takes out.
};

Wish wish_of(const Planning& planning, const Assessment& assessment) {
  Wish wish{&assessment};
  // Its new packages may need other variables.
  if (planning.is_getting_packages(assessment)) return wish;
  const Process& process = assessment.application().process;
  wish.findings = filtered(planning.problems_of(assessment), [&](const Finding& finding) {
    const EnvironmentChange asked = variables_asked_by(finding);
    return !asked.empty() && can_be_written(process, asked);
  });
  // Where two disagree, a failure outranks a warning, and a measurement a prediction.
  std::ranges::stable_sort(wish.findings, {}, &Finding::status);
  for (const Finding& finding : wish.findings) wish.change = wish.change.then(variables_asked_by(finding));
  wish.change = wish.change.effective_in(process.environment);
  return wish;
}

LineUse use_of(const SourceLine& line, const std::string& variable) {
  if (line.path == kAccountVariablesKey)
    return {.is_plain = true, .value = read_account_variable(variable).value_or(std::nullopt)};
  // Only an administrator may change those, and rocmcheck edits no batch file.
  if (line.path == kMachineVariablesKey || line.path.ends_with(".bat")) return {};
  return use_of_line(read_content(line.path).value_or(Content()).value_or(""), line.number, variable);
}

std::vector<SourceLine> lines_that_set(const Process& process, const std::string& variable) {
  const auto found = process.assignments.find(variable);
  if (found == process.assignments.end()) return {};
  return filtered(found->second, [&](const SourceLine& line) { return use_of(line, variable).sets_it; });
}

// A line with another value is not at fault, and may be just what other shells or machines need.
std::vector<SourceLine> lines_at_fault(const Process& process, const std::string& variable) {
  const std::string value = value_or_empty(process.environment, variable);
  const auto all = lines_that_set(process, variable);
  const auto has_another_value = [&](const SourceLine& line) {
    const LineUse use = use_of(line, variable);
    return use.is_plain && use.value && use.value != value;
  };
  const auto at_fault = filtered(all, std::not_fn(has_another_value));
  const auto only_exports = [&](const SourceLine& line) {
    const LineUse use = use_of(line, variable);
    return use.is_plain && !use.value;
  };
  // The other value still needs its `export`.
  return at_fault.size() == all.size() ? at_fault : filtered(at_fault, std::not_fn(only_exports));
}

bool may_take_out(const SourceLine& line, const std::string& variable, const Application& application) {
  const Origin& origin = application.origin;
  const bool is_applications_own = origin.kind == AppKind::python && !origin.project.empty() &&
                                   (is_inside(line.path, origin.project) || is_inside(line.path, origin.path));
  if (is_applications_own || line.path.ends_with(".pth") || is_own_file(line.path)) return false;
  return use_of(line, variable).is_plain;
}

// Files tell whether an override is needed. Any other variable may be there for a fault that only a run would show.
bool relies_on(const Assessment& assessment, const std::string& variable) {
  const Application& application = assessment.application();
  if (application.origin.name.empty() || !application.origin.error.empty()) return false;
  const bool is_pytorchs = matches_any({"PYTORCH_*", "TORCH_*"}, variable);
  if (is_pytorchs && application.origin.is_on_ggml()) return false;
  if (is_for_another_device(application)) return is_pytorchs || variable.starts_with("CUDA_");

  Record view = assessment.view;
  view.request.level = Level::passive;
  view.runs.clear();
  const Assessment with_it = assess(view, {});
  const auto objects = [&](const Finding& finding) {
    return contains(variables_asked_by(finding).variables(), variable);
  };
  if (std::ranges::any_of(with_it.findings, objects)) return false;
  if (!overrides_in(application.process.environment).contains(variable)) return true;
  view.inspection.applications.front().process.environment.erase(variable);
  return assess(view, {}).failures().size() > with_it.failures().size();
}

class LineRemover {
 public:
  LineRemover(Planning& planning, std::vector<Wish>& wishes, const Wish& wish, std::string variable)
      : planning_(planning),
        wishes_(wishes),
        application_(wish.assessment->application()),
        variable_(std::move(variable)),
        lines_(lines_at_fault(application_.process, variable_)),
        places_(mapped(lines_, &SourceLine::place)) {
    const auto asks = [&](const Finding& finding) {
      return contains(variables_asked_by(finding).variables(), variable_);
    };
    if (const Finding* finding = first_where(wish.findings, asks)) reason_ = finding->title;
  }

  void plan() {
    // The loader's variables serve all programs, and nobody knows which.
    if (lines_.empty() || steers_loader(variable_) || !planning_.knows_all_applications) return;
    proposal_.step.title = text("Take {} out of {}", variable_, join(places_, " and "));
    if (!comment_out() || !serve_those_affected()) return;
    const std::string* readers = value_in_readers_shell();
    if (readers != nullptr) {
      proposal_.step.retired[variable_] = *readers;
      proposal_.notes.emplace_back("Programs that rocmcheck did not find lose the variable too.");
    }
    if (!planning_.propose(proposal_)) return;
    for (Wish& wish : wishes_) {
      if (loses_it(wish.assessment->application().process)) wish.vanishing.push_back(variable_);
    }
  }

 private:
  bool is_taken_out(const SourceLine& line) const { return contains(places_, line.place()); }

  bool loses_it(const Process& process) const {
    const auto own = lines_that_set(process, variable_);
    return !own.empty() && std::ranges::all_of(own, [&](const SourceLine& line) { return is_taken_out(line); });
  }

  bool may_have_it_from_there(const Process& process) const {
    const auto own = lines_that_set(process, variable_);
    // A login can hand its variables to the user's service manager.
    if (own.empty() && process.is_user_unit)
      return value_of(process.environment, variable_) == value_of(application_.process.environment, variable_);
    return std::ranges::any_of(own, [&](const SourceLine& line) { return is_taken_out(line); });
  }

  const std::string* value_in_readers_shell() const {
    return loses_it(planning_.reader) ? &planning_.reader.environment.at(variable_) : nullptr;
  }

  bool comment_out() {
    for (const SourceLine& line : lines_) {
      if (line.path == kAccountVariablesKey) {
        proposal_.step.changes.emplace_back(AccountVariable{variable_, use_of(line, variable_).value});
        continue;
      }
      FileChange* file = change_of_file(proposal_.step, planning_.drafts, line.path);
      if (file == nullptr || !file->after || !may_take_out(line, variable_, application_)) return false;
      file->after = with_line_commented_out(line.path, *file->after, line.number, reason_);
    }
    return true;
  }

  // False if one relies on the line, and cannot have a setting of its own.
  bool serve_those_affected() {
    for (const Wish& wish : wishes_) {
      const Assessment& assessment = *wish.assessment;
      const Process& process = assessment.application().process;
      if (!may_have_it_from_there(process)) continue;
      if (contains(wish.change.variables(), variable_)) {
        for (const Finding& finding : wish.findings) {
          if (contains(variables_asked_by(finding).variables(), variable_))
            proposal_.add_complaint(assessment, finding);
        }
        add_reload(proposal_, process);
      } else if (relies_on(assessment, variable_)) {
        const EnvironmentChange same{.set = {{variable_, process.environment.at(variable_)}}};
        if (!add_own_variables(proposal_, planning_, assessment, same, {})) return false;
        proposal_.notes.push_back(text("{} relies on that line, so it gets a setting of its own.", assessment.name()));
      }
    }
    return true;
  }

  Planning& planning_;
  std::vector<Wish>& wishes_;
  const Application& application_;
  std::string variable_;
  std::vector<SourceLine> lines_;
  Strings places_;
  std::string reason_;
  Proposal proposal_{.effect = Effect::line};
};

void plan_own_setting(Planning& planning, const Wish& wish) {
  const Assessment& assessment = *wish.assessment;
  const Process& process = assessment.application().process;
  EnvironmentChange change = wish.change;
  for (const auto& name : change.variables()) {
    const bool is_seen_to = contains(wish.vanishing, name) && !change.set.contains(name);
    if (is_seen_to || would_overrule_filter(planning, process, name, wish.vanishing)) change = change.without(name);
  }
  Proposal proposal{.effect = Effect::setting};
  if (change.empty() || !add_own_variables(proposal, planning, assessment, change, wish.vanishing)) return;
  proposal.step.title = text("Run {} with {}", assessment.name(), change);
  for (const Finding& finding : wish.findings) proposal.add_complaint(assessment, finding);
  if (const std::string effects = side_effects_of(change); !effects.empty()) proposal.cautions = {effects};
  drop_idle_changes(proposal.step);
  if (!proposal.step.changes.empty() || !proposal.step.refreshes.empty()) planning.propose(std::move(proposal));
}

}  // namespace

void plan_variables(Planning& planning) {
  std::vector<Wish> wishes = mapped(planning.all, [&](const Assessment& one) { return wish_of(planning, one); });
  for (const Wish& wish : wishes) {
    for (const auto& variable : wish.change.variables()) {
      if (!contains(wish.vanishing, variable)) LineRemover(planning, wishes, wish, variable).plan();
    }
  }
  for (const Wish& wish : wishes) plan_own_setting(planning, wish);
}

bool is_set_by_a_line(const Process& process, const std::string& variable) {
  return !lines_that_set(process, variable).empty();
}

}  // namespace rocmcheck
