// Steps that run the installer of a Python environment.
#include "checks/table.h"
#include "fixes/installations.h"
#include "fixes/installers.h"
#include "fixes/own_files.h"
#include "mending/planning.h"
#include "os/file_system.h"
#include "os/process.h"
#include "probes/apps/places.h"

namespace rocmcheck {
namespace {

// A download of gigabytes is not spent on a guess, nor unasked on what works.
bool is_worth_an_install(const Planning& planning, const Finding& finding) {
  if (!is_judged_from_files(finding.id)) return false;
  return finding.status == Status::fail || finding.id == "torch.build"_check || planning.choices.installs_for_warnings;
}

InstallPackages for_this_run(InstallPackages action, const Planning& planning) {
  if (action.installer == Installer::pip_in_new_venv)
    action.place = replace_all(action.place, "$HOME", planning.reader.home);
  const std::string& mirror = planning.choices.index;
  if (mirror.empty()) return action;
  if (!action.index.empty()) action.index = mirror;
  for (size_t i = 1; i < action.arguments.size(); ++i) {
    if (matches_any({"--index-url", "--default-index"}, action.arguments[i - 1])) action.arguments[i] = mirror;
  }
  return action;
}

bool add_project_files(Installation& installation, const Planning& planning, Installer installer,
                       const std::string& place) {
  for (const auto& path : project_files(installer, place)) {
    if (first_with(installation.project_files, &FileChange::path, path) != nullptr) continue;
    const auto file = planning.drafts.open(path);
    if (!file) return false;
    installation.project_files.push_back(*file);
  }
  return true;
}

bool add_action(Installation& installation, const Planning& planning, const Action& action) {
  if (const auto* removal = std::get_if<RemovePackages>(&action)) {
    installation.commands.push_back(removal_command(*removal));
    return add_project_files(installation, planning, removal->installer, removal->place);
  }
  const auto* asked = std::get_if<InstallPackages>(&action);
  if (asked == nullptr) return true;
  const InstallPackages packages = for_this_run(*asked, planning);
  // The distribution's packages are the administrator's.
  if (needs_root(packages.installer) || !add_project_files(installation, planning, packages.installer, packages.place))
    return false;
  if (const Strings added = manifest_lines(packages); !added.empty()) {
    FileChange& manifest = installation.project_files.front();
    manifest.after = with_lines_added(manifest.after.value_or(""), added);
  }
  if (packages.installer == Installer::pip_in_new_venv) installation = {.environment = packages.place, .is_new = true};
  append(installation.commands, install_commands(packages));
  return true;
}

// Another user's environment would run that user's code with this one's rights, and /usr holds far more than Python.
bool may_install_into(const Installation& installation) {
  if (installation.is_new) return !has_entry(installation.environment);
  return is_own(installation.environment) && !matches_any({"/", "/usr", "/usr/local"}, installation.environment);
}

bool has_programs(const Installation& installation, const Planning& planning) {
  return std::ranges::all_of(installation.commands, [&](const Strings& command) {
    return has_text(command.front(), "/") ||
           !on_path(*live_host(), planning.choices.variables, command.front()).empty();
  });
}

std::string title_for(const Installation& installation, const Finding& finding) {
  if (installation.is_new) return text("Create {}, with PyTorch for ROCm", installation.environment);
  std::string deed;
  for (const Action& action : firm_actions(finding)) {
    if (const auto* removal = std::get_if<RemovePackages>(&action))
      deed = text("Remove {} from", join(removal->packages));
    const auto* packages = std::get_if<InstallPackages>(&action);
    if (packages == nullptr) continue;
    const auto is_requirement = [](const std::string& word) {
      return !matches_any({"-*", "*/*", "conda-forge"}, word);
    };
    deed = text("Install {} into", join(filtered(packages->arguments, is_requirement)));
  }
  return text("{} {}", deed, installation.environment);
}

std::optional<Proposal> proposal_for(const Planning& planning, const Assessment& assessment, const Finding& finding) {
  const auto& python = assessment.application().software.python;
  Installation installation{.environment = python ? python->prefix : ""};
  for (const Action& action : firm_actions(finding)) {
    if (!add_action(installation, planning, action)) return std::nullopt;
  }
  if (installation.commands.empty() || !may_install_into(installation) || !has_programs(installation, planning))
    return std::nullopt;
  installation.parts = parts_of_environment(installation.environment);
  installation.backup = backup_folder(installation.environment, planning.choices.journal_folder);

  Proposal proposal{.effect = Effect::packages};
  proposal.add_complaint(assessment, finding);
  proposal.applications = {installation.environment};
  proposal.step.title = title_for(installation, finding);
  const Advice actions = firm_actions(finding);
  if (const auto* reason = std::get_if<Manual>(&actions.front())) proposal.notes = {reason->summary};
  proposal.step.changes = {std::move(installation)};
  return proposal;
}

}  // namespace

// One at a time: the next look shows what is still needed with the new packages.
void plan_packages(Planning& planning, const Assessment& assessment) {
  for (const Finding& finding : planning.problems_of(assessment)) {
    if (!is_worth_an_install(planning, finding)) continue;
    auto proposal = proposal_for(planning, assessment, finding);
    if (!proposal) continue;
    // After one that was declined or has failed, another finding would only ask for much the same.
    planning.propose(std::move(*proposal));
    return;
  }
}

}  // namespace rocmcheck
