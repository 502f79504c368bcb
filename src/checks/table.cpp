#include "checks/table.h"

#include "checks/rows.h"

namespace rocmcheck {

const std::vector<Check>& all_checks() {
  static const std::vector<Check> checks = [] {
    std::vector<Check> all;
    for (const auto part : {machine_checks, software_checks, windows_software_checks, runtime_checks, device_checks,
                            collective_checks, soak_checks, program_checks, run_checks})
      append(all, part());
    return all;
  }();
  return checks;
}

const Check* find_check(const CheckId& id) { return first_with(all_checks(), &Check::id, id); }

bool is_judged_from_files(const CheckId& id) {
  const Check* check = find_check(id);
  return check != nullptr && check->suite == Suite::none;
}

Strings check_ids() {
  return mapped(all_checks(), [](const Check& check) { return check.id.str(); });
}

}  // namespace rocmcheck
