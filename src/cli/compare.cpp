// `rocmcheck compare`.

#include <thread>

#include "base/lists.h"
#include "base/parallel.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "host/host.h"
#include "os/files.h"
#include "report/comparison_formats.h"

namespace rocmcheck {
namespace {

// An earlier comparison may lie among the reports that it is about.
Strings files_named(const Strings& operands, const Strings& outputs) {
  const auto host = live_host();
  Strings files;
  for (const auto& operand : operands) {
    if (operand != "-") or_reject(host->stat(operand));
    if (!host->is_folder(operand)) {
      files.push_back(operand);
      continue;
    }
    const Strings names = filtered(or_reject(host->list(operand)),
                                   [](const auto& name) { return matches_any({"*.json", "*.json.gz"}, lower(name)); });
    if (names.empty()) reject("{} holds no file that ends in .json or .json.gz", operand);
    for (const auto& name : names) {
      const std::string path = path_in(operand, name);
      const auto is_same = [&](const std::string& output) { return host->real_path(output) == host->real_path(path); };
      if (std::ranges::none_of(outputs, is_same)) files.push_back(path);
    }
  }
  return files;
}

// A label names a machine only if no other report has it.
void name_by_path_where_unclear(std::vector<Profile>& profiles, const Strings& paths) {
  std::map<std::string, size_t> uses = {{std::string(kUnnamedMachine), 1}};
  for (const Profile& profile : profiles) ++uses[profile.name];
  for (size_t i = 0; i < paths.size(); ++i) {
    if (uses[profiles[i].name] > 1) profiles[i].name = paths[i];
  }
}

FleetComparison compare_files(const Strings& paths) {
  if (paths.size() < 2) reject("compare needs at least two reports");
  std::vector<Result<Profile>> read(paths.size());
  in_parallel(paths.size(), std::thread::hardware_concurrency(), [&](size_t i) {
    try {
      const Report report = read_report(paths[i]);
      read[i] = profile_of(report, report.subject.name);
    } catch (const BadInput& error) {
      read[i] = failure("{}", replace_all(error.what(), paths[i] + ": ", ""));
    }
  });

  std::vector<Profile> profiles;
  Strings readable;
  std::vector<UnreadableFile> unreadable;
  for (size_t i = 0; i < paths.size(); ++i) {
    if (read[i]) {
      profiles.push_back(std::move(*read[i]));
      readable.push_back(paths[i]);
    } else {
      unreadable.push_back({paths[i], read[i].error().message});
    }
  }
  if (profiles.size() < 2) {
    const auto spell = [](const UnreadableFile& file) { return text("{}: {}", file.path, file.error); };
    reject("{}. That leaves fewer than two reports to compare.", join_first(mapped(unreadable, spell), 3));
  }
  name_by_path_where_unclear(profiles, readable);
  return compare_profiles(profiles, std::move(unreadable));
}

int run_compare(const Strings& operands, const OutputSettings& output) {
  const auto& formats = comparison_formats();
  for (const auto& path : output.files) {
    format_of_file(formats, path);
    or_reject(check_writable(path));
  }
  const FleetComparison comparison = compare_files(files_named(operands, output.files));
  print(first_with(formats, &ComparisonFormat::name, output.format)->render(comparison, style_for(stdout, 0)));
  for (const auto& path : output.files)
    or_reject(write_atomically(path, format_of_file(formats, path).render(comparison, {})));
  return exit_status({.verdict = comparison.verdict}, output.fail_on);
}

}  // namespace

Subcommand compare_command() {
  const auto output = std::make_shared<OutputSettings>(OutputSettings{.fail_on = FailOn::never});
  Options options = output_options(*output);
  options.front().choices = mapped(comparison_formats(), &ComparisonFormat::name);
  options.push_back(fail_on_option(*output));
  return {"compare", "REPORT|DIR...", "What differs between machines, or between two days", options,
          [output](const Strings& operands) { return run_compare(operands, *output); }};
}

}  // namespace rocmcheck
