#pragma once

#include <functional>

#include "model/check_id.h"
#include "model/setup.h"

// The table of checks: what each is about, where it applies, and what must run for it.
namespace rocmcheck {

struct Context;
struct Outcome;

// One finding for the machine, for each GPU, for each chosen GPU, or for each torch device under test.
// A check of the `run` speaks about the other findings, and cannot be left out.
ROCMCHECK_ENUM(Scope, machine, every_gpu, chosen_gpu, device, run)

// When a check is judged though the selection leaves it out.
enum class Insists : uint8_t {
  never,
  for_policy,  // Whenever the policy demands something of it.
  for_change,  // Whenever it is the reason for variables that other findings rely on.
};

struct Check {
  CheckId id;
  std::string summary;
  std::function<Outcome(const Context&)> judge;
  Scope scope = Scope::machine;
  std::vector<PlatformKind> platforms = {PlatformKind::linux_, PlatformKind::wsl, PlatformKind::image,
                                         PlatformKind::windows};
  std::vector<CheckId> after;
  bool is_refuted_by_loading = false;  // It predicts that a library will not load, and so has that tried.
  Suite suite = Suite::none;
  Level level = Level::passive;
  Insists insists = Insists::never;

  // The others also apply with --cpu-only and --torch-device.
  bool is_about_amd() const { return suite < Suite::import_torch; }
};

// Each comes after its prerequisites.
const std::vector<Check>& all_checks();
// Null if there is none.
const Check* find_check(const CheckId& id);
// Nothing has to run for it.
bool is_judged_from_files(const CheckId& id);
Strings check_ids();

}  // namespace rocmcheck
