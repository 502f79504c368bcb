#include <thread>

#include "base/json_codec.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "report/comparison.h"

namespace rocmcheck {
namespace {

std::vector<Profile> read_profiles(const Strings& paths) {
  std::vector<Profile> profiles(paths.size());
  in_parallel(paths.size(), std::thread::hardware_concurrency(), [&](size_t i) {
    const Report report = read_report(paths[i]);
    profiles[i] = profile_of(report, report.subject.name);
  });
  // A label names a machine only if no other report has it.
  std::map<std::string, size_t> uses = {{std::string(kUnnamedMachine), 1}};
  for (const Profile& profile : profiles) ++uses[profile.name];
  for (size_t i = 0; i < paths.size(); ++i) {
    if (uses[profiles[i].name] > 1) profiles[i].name = paths[i];
  }
  return profiles;
}

}  // namespace

Subcommand compare_command() {
  const auto format = std::make_shared<ListFormat>();
  const auto run = [format](const Strings& paths) {
    if (paths.size() < 2) reject("compare needs at least two reports");
    const FleetComparison comparison = compare_profiles(read_profiles(paths));
    print(*format == ListFormat::json ? dump_json(encode(comparison), 2) + "\n"
                                      : render_comparison(comparison, style_for(stdout, 0)));
    return 0;
  };
  return {"compare",
          "REPORT.json...",
          "What differs between machines, or between two days",
          {enum_option("--format", "F", "The format of standard output", *format)},
          run};
}

}  // namespace rocmcheck
