#include "fixes/installers.h"

#include "base/json_codec.h"
#include "base/lists.h"
#include "base/paths.h"
#include "model/software.h"

namespace rocmcheck {
namespace {

// ROCm's indexes also hold old copies of common packages, which would otherwise hide PyPI's.
constexpr const char* kBestMatch = "unsafe-best-match";

Strings command_of(std::initializer_list<Strings> parts) {
  Strings words;
  for (const Strings& part : parts) append(words, part);
  return words;
}

Strings uv_tool_command(const InstallPackages& action) {
  Strings words = {"uv", "tool", "install", action.place};
  if (!action.python.empty()) append(words, {"--python", action.python});
  for (const auto& requirement : action.arguments) append(words, {"--with", requirement});
  return command_of({words, {"--index", action.index, "--index-strategy", kBestMatch}});
}

}  // namespace

Strings manifest_lines(const InstallPackages& action) {
  if (action.installer != Installer::pixi || action.index.empty()) return {};
  return {"", action.place.ends_with("pyproject.toml") ? "[tool.pixi.pypi-options]" : "[pypi-options]",
          text("extra-index-urls = [{}]", dump_json(action.index)), text("index-strategy = \"{}\"", kBestMatch)};
}

std::vector<Strings> install_commands(const InstallPackages& action) {
  const auto& [installer, place, arguments, index, python] = action;
  switch (installer) {
    case Installer::pip:
      return {command_of({python_command(place), {"-m", "pip", "install"}, arguments})};
    case Installer::pip_in_new_venv:
      return {{"python3", "-m", "venv", place},
              command_of({{place + "/bin/python", "-m", "pip", "install"}, arguments})};
    case Installer::uv_pip:
      return {command_of({{"uv", "pip", "install", "--python", place}, arguments})};
    case Installer::uv_project:
      return {command_of(
          {{"uv", "add", "--project", place, "--index", "rocm=" + index, "--index-strategy", kBestMatch}, arguments})};
    case Installer::uv_tool:
      return {uv_tool_command(action)};
    case Installer::pipx:
      return {command_of({{"pipx", "inject", "--force", place}, arguments, {"--pip-args=--extra-index-url " + index}})};
    case Installer::poetry:
      return {{"poetry", "--directory", place, "source", "add", "--priority=supplemental", "rocm", index},
              command_of({{"poetry", "--directory", place, "add", "--source", "rocm"}, arguments})};
    case Installer::pixi:
      return {command_of({{"pixi", "add", "--manifest-path", place, "--pypi"}, arguments})};
    case Installer::conda:
      return {command_of({{"conda", "install", "--prefix", place}, arguments, {"--yes"}})};
    case Installer::apt:
      return {command_of({{"sudo", "apt", "install"}, arguments})};
    case Installer::dnf:
      return {command_of({{"sudo", "dnf", "install", "--best"}, arguments})};
    case Installer::pacman:
      break;
  }
  return {command_of({{"sudo", "pacman", "-Syu"}, arguments})};
}

Strings removal_command(const RemovePackages& action) {
  const auto& [installer, place, packages] = action;
  switch (installer) {
    case Installer::uv_pip:
      return command_of({{"uv", "pip", "uninstall", "--python", place}, packages});
    case Installer::pipx:
      return command_of({{"pipx", "runpip", place, "uninstall"}, packages, {"--yes"}});
    case Installer::pixi:
      return command_of({{"pixi", "remove", "--manifest-path", place, "--pypi"}, packages});
    case Installer::conda:
      return command_of({{"conda", "remove", "--force", "--prefix", place}, packages, {"--yes"}});
    default:
      return command_of({python_command(place), {"-m", "pip", "uninstall"}, packages, {"--yes"}});
  }
}

Strings project_files(Installer installer, const std::string& place) {
  if (installer == Installer::uv_project) return {path_in(place, "pyproject.toml"), path_in(place, "uv.lock")};
  if (installer == Installer::poetry) return {path_in(place, "pyproject.toml"), path_in(place, "poetry.lock")};
  if (installer == Installer::pixi) return {place, path_in(parent_of(place), "pixi.lock")};
  return {};
}

bool needs_root(Installer installer) {
  return installer == Installer::apt || installer == Installer::dnf || installer == Installer::pacman;
}

}  // namespace rocmcheck
