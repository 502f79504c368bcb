#pragma once

#include "model/origin.h"
#include "model/process.h"
#include "probes/apps/places.h"

// Finds the applications of a machine. It reads them, and runs none.
namespace rocmcheck {

struct Candidate {
  Origin origin;
  std::string program;       // The interpreter of an environment.
  Process process;           // As it runs now, or would start.
  bool has_launcher = true;  // Not where a command starts its Python directly.
};

// The running ones first. An environment need not have PyTorch, and may come twice.
std::vector<Candidate> find_candidates(const Host& host, const Surroundings& around, const Process& reader);
// For --app: a name, an environment, a project or a program.
Result<Candidate> candidate_named(const Host& host, const Surroundings& around, const Process& reader,
                                  const std::string& wanted);
// What that command would start, if that is an application.
std::optional<Candidate> candidate_of_command(const Host& host, const Surroundings& around, const Process& reader,
                                              const Strings& command);
// It is of the kind `program` where it is none of the others.
Candidate candidate_of_process(const Host& host, const Process& process);

bool is_python(const std::string& program);

// The environment in which `uv run`, `poetry run` or `pixi run` starts its command, from the project's folder.
std::string environment_run_by(const Strings& command, const Environment& variables);

Origin origin_of_environment(const std::string& folder, const std::string& home);
// Its interpreter, also where that is gone.
std::string interpreter_of(const Host& host, const std::string& environment);
// By a look at its files; a half-deleted one counts.
bool has_traces_of_torch(const Host& host, const std::string& environment);

}  // namespace rocmcheck
