#pragma once

#include "base/environment.h"
#include "host/host.h"

// The folders in which applications may lie. Registries and a shallow look find them; nothing walks the disk.
namespace rocmcheck {

// The reader's.
struct Surroundings {
  Environment variables;  // All of them.
  std::string working_folder;
};

// The paths that exist for a pattern of configs/applications.toml.
Strings expand_place(const Host& host, const Surroundings& around, const std::string& pattern);
// The nearest to the reader come first.
Strings likely_folders(const Host& host, const Surroundings& around);

bool is_environment(const Host& host, const std::string& folder);
// The folder itself if it is one, and otherwise those of the project in it.
Strings environments_in(const Host& host, const std::string& folder);
// The same for a folder that the user named, where an environment of any name will do.
Strings environments_named_by(const Host& host, const std::string& folder);
// The folder that an environment belongs to, or its own.
std::string project_of(const std::string& environment);
// Empty if there is none.
std::string on_path(const Host& host, const Environment& variables, const std::string& name);

// With ".exe" on Windows.
std::string program_file(const Host& host, const std::string& name);

// Gives $HOME, $DATA, $CONFIG and $CACHE their places there.
Surroundings windows_surroundings(const Environment& variables, const std::string& working_folder);

}  // namespace rocmcheck
