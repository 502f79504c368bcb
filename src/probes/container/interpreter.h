#pragma once

#include <set>

#include "probes/container/wrappers.h"

// The variables of a shell that runs a start script, and what its words expand to.
namespace rocmcheck {

struct Interpreter {
  Starting state;
  Strings arguments;
  Environment unexported;
  std::set<std::string> unknown;
  bool exports_all = false;
  bool has_functions = false;
  bool has_ended = false;
};

std::optional<std::string> expand(const std::string& word, const Interpreter& shell);

// A word that cannot be known stays as it is written.
Strings expand_all(const Strings& words, const Interpreter& shell);

}  // namespace rocmcheck
