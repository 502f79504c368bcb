#include "catalog/known_bugs.h"

#include "catalog/config_file.h"

namespace rocmcheck {
namespace {

struct KnownBugsFile {
  std::vector<KnownBug> bug;
  ROCMCHECK_FIELDS(bug)
};

std::vector<KnownBug> read_bugs(const CheckId& check) {
  std::vector<KnownBug> bugs = read_config<KnownBugsFile>(text("known-bugs/{}.toml", check.area())).bug;
  for (KnownBug& bug : bugs) bug.check = check;
  return bugs;
}

}  // namespace

std::vector<CheckId> known_bug_checks() {
  return {"driver.known_bugs"_check, "torch.known_bugs"_check, "wsl.known_bugs"_check, "windows.known_bugs"_check};
}

const std::vector<KnownBug>& known_bugs(const CheckId& check) {
  if (check.area() == "driver") {
    static const std::vector<KnownBug> of_driver = read_bugs(check);
    return of_driver;
  }
  if (check.area() == "torch") {
    static const std::vector<KnownBug> of_torch = read_bugs(check);
    return of_torch;
  }
  if (check.area() == "windows") {
    static const std::vector<KnownBug> of_windows = read_bugs(check);
    return of_windows;
  }
  static const std::vector<KnownBug> of_wsl = read_bugs(check);
  return of_wsl;
}

bool has_known_bugs(const std::string& package) {
  return std::ranges::any_of(known_bugs("torch.known_bugs"_check),
                             [&](const KnownBug& bug) { return bug.packages.contains(package); });
}

}  // namespace rocmcheck
