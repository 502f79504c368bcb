#include "model/facts.h"

#include "base/lists.h"

namespace rocmcheck {

Environment EnvironmentChange::applied_to(Environment environment) const {
  for (const auto& name : unset) environment.erase(name);
  for (const auto& [name, value] : set) environment[name] = value;
  return environment;
}

EnvironmentChange EnvironmentChange::then(const EnvironmentChange& later) const {
  EnvironmentChange both{.set = later.applied_to(set), .unset = unset};
  for (const auto& name : later.unset) add_once(both.unset, name);
  std::erase_if(both.unset, [&](const std::string& name) { return both.set.contains(name); });
  return both;
}

std::string EnvironmentChange::str() const {
  Strings parts = as_assignments(set);
  for (const auto& name : unset) parts.push_back(name + " unset");
  return parts.empty() ? "the environment as it is" : join(parts);
}

}  // namespace rocmcheck
