// Steps that are neither packages nor variables: groups, the loader's cache, modprobe's files and MIOpen's caches.
#include "fixes/foreign_lines.h"
#include "fixes/own_files.h"
#include "fixes/system_commands.h"
#include "fixes/wording.h"
#include "mending/own_settings.h"

namespace rocmcheck {
namespace {

// Each fills in the proposal, and gives false if the action is not one that it can apply.
struct SystemPlanner {
  const Planning& planning;
  const Process& process;
  const Finding& finding;
  Proposal& proposal;

  bool operator()(const AddToGroup& action) const {
    const std::string user =
        process.user.empty() && !process.login_names.empty() ? process.login_names[0] : process.user;
    const auto is_nameless = [](const std::string& group) { return parse_number<uint32_t>(group).has_value(); };
    if (user.empty() || std::ranges::any_of(action.groups, is_nameless)) return false;
    // Undoing must not take away a group that the user had before.
    const auto lacked = filtered(action.groups, [&](const std::string& group) { return !is_member(user, group); });
    proposal.step.title = text("Add {} to the group {}", user, join(lacked, " and "));
    for (const auto& group : lacked) proposal.step.changes.emplace_back(Membership{user, group});
    return !lacked.empty();
  }

  bool operator()(const ServiceDropIn& action) const {
    proposal.step.title = text("Give {} the group {}", action.unit, join(action.groups, " and "));
    return !action.groups.empty() && add_service_groups(proposal, planning, process, action.groups);
  }

  bool operator()(const RebuildLoaderCache& action) const {
    proposal.step.title = "Rebuild the loader's cache";
    proposal.step.refreshes = {{RefreshKind::loader_cache}};
    if (action.folder.empty()) return true;
    // ld.so.conf has no quoting.
    if (action.folder.find_first_of("\n#=") != std::string::npos) return false;
    proposal.step.title = text("Put {} on the loader's path", action.folder);
    FileChange* file = change_of_file(proposal.step, planning.drafts, std::string(kLoaderFile));
    if (file == nullptr || contains(lines(file->after.value_or("")), action.folder)) return false;
    file->after = with_lines_added(file->after.value_or(""), {action.folder});
    return true;
  }

  bool operator()(const EditLine& action) const {
    FileChange* file = change_of_file(proposal.step, planning.drafts, action.path);
    if (file == nullptr || !file->after || std::ssize(split(*file->after, '\n')) < action.number) return false;
    proposal.step.title = text("Comment out {}:{}", action.path, action.number);
    file->after = with_line_commented_out(action.path, *file->after, action.number, finding.title);
    Advice by_hand = filtered(firm_actions(finding), [](const Action& one) {
      return std::holds_alternative<Manual>(one) && !std::get<Manual>(one).commands.empty();
    });
    if (by_hand.empty()) return true;
    proposal.sequel = finding;
    proposal.sequel->evidence = {
        text("{}:{} is commented out, and the initramfs may hold a copy", action.path, action.number)};
    by_hand.insert(by_hand.begin(), Manual{"Rebuild it."});
    proposal.sequel->fix = word_fix(by_hand);
    return true;
  }

  bool operator()(const MoveAside& action) const {
    proposal.step.title = text("Move {} aside", join(action.paths, " and "));
    for (const auto& path : action.paths) proposal.step.changes.emplace_back(Move{path, free_name(path + ".old")});
    if (std::ranges::none_of(action.paths, is_dll))
      proposal.cautions = {"The next run compiles its kernels again, and so starts slowly."};
    return std::ranges::all_of(action.paths, [](const auto& path) { return may_write(parent_of(path)); });
  }

  bool operator()(const auto& /*other*/) const { return false; }
};

}  // namespace

void plan_system_steps(Planning& planning, const Assessment& assessment) {
  for (const Finding& finding : planning.problems_of(assessment)) {
    for (const Action& action : firm_actions(finding)) {
      Proposal proposal;
      if (!std::visit(SystemPlanner{planning, assessment.application().process, finding, proposal}, action)) continue;
      proposal.add_complaint(assessment, finding);
      planning.propose(std::move(proposal));
    }
  }
}

}  // namespace rocmcheck
