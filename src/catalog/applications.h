#pragma once

#include "base/environment.h"
#include "model/origin.h"

// Where applications lie. configs/applications.toml explains the fields.
namespace rocmcheck {

struct Registry {
  std::string file;
  std::string key;
  std::string within;
  std::string source;
  ROCMCHECK_FIELDS(file, key, within, source)
};

struct Launcher {
  std::string file;
  std::map<std::string, Strings> overrides;
  std::string source;
  ROCMCHECK_FIELDS(file, overrides, source)
};

struct ProgramLayout {
  AppKind kind = AppKind::program;
  std::string name;
  Strings programs;
  Strings shared_names;
  Strings places;
  Strings in_projects;
  Strings units;
  Strings library_folders;
  Strings beside_ggml;
  bool leads_loader = false;
  std::string rocm_build;
  std::string rocm_build_for_windows;
  std::string vulkan;
  std::string source;
  ROCMCHECK_FIELDS(kind, name, programs, shared_names, places, in_projects, units, library_folders, beside_ggml,
                   leads_loader, rocm_build, rocm_build_for_windows, vulkan, source)
};

struct Layouts {
  Strings project_environments;
  Strings also_of_projects;
  Strings folders;
  std::vector<Registry> registry;
  std::vector<Launcher> launcher;
  std::vector<ProgramLayout> program;
  ROCMCHECK_FIELDS(project_environments, also_of_projects, folders, registry, launcher, program)
};

const Layouts& application_layouts();
// Each is null for what is no known program on ggml.
const ProgramLayout* layout_of(AppKind kind);
const ProgramLayout* layout_of_program(const std::string& name);

}  // namespace rocmcheck
