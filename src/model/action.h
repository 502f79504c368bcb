#pragma once

#include <variant>

#include "model/container.h"
#include "model/environment_change.h"

// The steps of a fix. src/fixes/ words them.
namespace rocmcheck {

ROCMCHECK_ENUM(Need, root, login, reboot)
ROCMCHECK_ENUM(Shell, sh, fish, dotenv, docker, systemd, powershell, cmd)

inline bool is_of_windows(Shell shell) { return shell == Shell::powershell || shell == Shell::cmd; }

struct SetVariables {
  static constexpr std::string_view kKind = "set_variables";
  EnvironmentChange change;
  Strings set_at;  // The lines that set them today, as path:number.
  std::optional<ContainerEngine> container;
  bool in_image = false;
  std::optional<Shell> shell;  // Absent where the reader's shell is not the one that starts the application.
  bool is_measured = false;    // No file shows the need, so `env` and `exec` know nothing of it.
  ROCMCHECK_FIELDS(change, set_at, container, in_image, shell, is_measured)
};

// For one Python environment alone, through a .pth file, which Python runs as it starts.
struct PythonStartup {
  static constexpr std::string_view kKind = "python_startup";
  std::string path;
  EnvironmentChange change;
  Strings overruled;  // Those that have another value today. The others yield to the shell.
  ROCMCHECK_FIELDS(path, change, overruled)
};

struct ServiceDropIn {
  static constexpr std::string_view kKind = "service_drop_in";
  std::string unit;
  bool is_user_unit = false;
  EnvironmentChange change;
  Strings groups;
  ROCMCHECK_FIELDS(unit, is_user_unit, change, groups)
};

// Turns a line of one of root's files into a comment.
struct EditLine {
  static constexpr std::string_view kKind = "edit_line";
  std::string path;
  int number = 0;
  ROCMCHECK_FIELDS(path, number)
};

struct AddToGroup {
  static constexpr std::string_view kKind = "add_to_group";
  Strings groups;
  std::optional<int> pid;  // Whose user is meant. Absent for the reader.
  ROCMCHECK_FIELDS(groups, pid)
};

ROCMCHECK_ENUM(Installer, pip, pip_in_new_venv, uv_pip, uv_project, uv_tool, pipx, poetry, pixi, conda, apt, dnf,
               pacman)

struct InstallPackages {
  static constexpr std::string_view kKind = "install_packages";
  Installer installer = Installer::pip;
  std::string place;  // An interpreter, the folder of an environment or a project, a manifest, or a tool.
  Strings arguments;
  std::string index;   // For an installer that keeps it. pip has it among its arguments.
  std::string python;  // Its version, for an installer that would otherwise choose anew.
  ROCMCHECK_FIELDS(installer, place, arguments, index, python)
};

struct RemovePackages {
  static constexpr std::string_view kKind = "remove_packages";
  Installer installer = Installer::pip;
  std::string place;
  Strings packages;
  ROCMCHECK_FIELDS(installer, place, packages)
};

// Runs ldconfig.
struct RebuildLoaderCache {
  static constexpr std::string_view kKind = "rebuild_loader_cache";
  std::string folder;  // One to add to the loader's path first.
  ROCMCHECK_FIELDS(folder)
};

struct MoveAside {
  static constexpr std::string_view kKind = "move_aside";
  Strings paths;
  ROCMCHECK_FIELDS(paths)
};

// A command of rocmcheck's own wording. Text from the machine goes into `words`, and is quoted in place of each {}.
struct ShellCommand {
  ShellCommand() = default;
  ShellCommand(const char* plain) : pattern(plain) {}
  explicit ShellCommand(std::string with_gaps, Strings fillings = {})
      : pattern(std::move(with_gaps)), words(std::move(fillings)) {}

  std::string pattern;
  Strings words;
  ROCMCHECK_FIELDS(pattern, words)
};

// What only a person can do or decide, or why the other steps are needed.
struct Manual {
  static constexpr std::string_view kKind = "manual";
  std::string summary;
  std::vector<ShellCommand> commands;
  std::vector<Need> needs;
  ROCMCHECK_FIELDS(summary, commands, needs)
};

// The actions after this one are never applied. They are a guess, or another way that only a person can choose, or they
// help only after a manual step.
struct Alternative {
  static constexpr std::string_view kKind = "alternative";
  std::string summary;
  ROCMCHECK_FIELDS(summary)
};

using Action = std::variant<Manual, SetVariables, ServiceDropIn, EditLine, AddToGroup, InstallPackages, MoveAside,
                            PythonStartup, RemovePackages, RebuildLoaderCache, Alternative>;
using Advice = std::vector<Action>;

}  // namespace rocmcheck
