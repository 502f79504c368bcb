#pragma once

#include <map>

#include "base/environment.h"
#include "base/reflection.h"
#include "model/source_line.h"

// How a container image starts, and which build steps made it what it is.
namespace rocmcheck {

// What the image's configuration says.
struct StartSettings {
  Environment environment;
  std::string user;
  std::string working_folder;
  Strings command;  // Entrypoint, and then Cmd.
};

ROCMCHECK_ENUM(ObstacleKind, unknown_user, unknown_group, missing, dangling, closed, not_executable, carriage_return)

// Why a file is of no use to the container.
struct Obstacle {
  ObstacleKind kind = ObstacleKind::missing;
  std::string path;
  std::string at;  // Where its link leads, or the file or folder that is closed.
  uint32_t mode = 0;
  uint32_t owner = 0;
  ROCMCHECK_FIELDS(kind, path, at, mode, owner)
};

// The command's arguments are not kept, since they may hold secrets.
struct ContainerStart {
  std::string user;
  std::string program;            // The Python, Ollama or llama.cpp that it ends in, if any.
  bool runs_python_code = false;  // As opposed to a prompt, or a tool with an interpreter of its own.
  std::optional<Obstacle> obstacle;
  std::vector<SourceLine> unfollowed;
  ROCMCHECK_FIELDS(user, program, runs_python_code, obstacle, unfollowed)
};

struct ImageLayer {
  std::string digest;
  std::string step;  // The build step that made it.
  ROCMCHECK_FIELDS(digest, step)
};

// Numbers are positions in the list of layers.
struct FileOrigin {
  size_t layer = 0;
  std::optional<size_t> replaced;  // The layer whose file of that name it took the place of.
  ROCMCHECK_FIELDS(layer, replaced)
};

struct ImageHistory {
  std::vector<ImageLayer> layers;
  std::map<std::string, FileOrigin> origins;          // Of the files that findings can name.
  std::map<std::string, size_t> removed;              // ROCm's libraries that a later layer deleted.
  std::map<std::string, std::string> variable_steps;  // The build step that last set each GPU variable.
  ROCMCHECK_FIELDS(layers, origins, removed, variable_steps)
};

}  // namespace rocmcheck
