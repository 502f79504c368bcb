#pragma once

#include "cli/command.h"
#include "model/request.h"

namespace rocmcheck {

struct Config {
  std::map<std::string, Strings> options;  // By long name, without the dashes.
  std::map<std::string, double> tolerances;
  Policy policy;
};

// Throws BadInput that names the file and the line.
Config load_config(const std::string& path);

// --config, which fills the policy and the tolerances.
Option config_option(Selection& selection, Request& request);

// Gives each of `options` its default from the file, unless `given` names it or one that excludes it.
void apply_defaults(const Config& config, const Options& options, const Strings& given);

}  // namespace rocmcheck
