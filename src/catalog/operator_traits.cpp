#include "catalog/operator_traits.h"

#include "catalog/config_file.h"

namespace rocmcheck {
namespace {

struct TraitsFile {
  std::string source;
  std::map<std::string, Strings> traits;
  ROCMCHECK_FIELDS(source, traits)
};

}  // namespace

bool has_trait(const OperatorName& name, Trait trait) {
  return matches_any(all_traits().at(name_of(trait)), name.without_prefix());
}

bool is_composite(const OperatorName& name, Phase phase) {
  if (has_trait(name, Trait::composite)) return true;
  return phase == Phase::backward && !has_trait(name, Trait::has_backward_kernel);
}

const std::map<std::string, Strings>& all_traits() { return config_file<TraitsFile>("operator-traits.toml").traits; }

}  // namespace rocmcheck
