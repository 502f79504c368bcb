#include "catalog/workarounds.h"

#include "catalog/config_file.h"

namespace rocmcheck {
namespace {

struct RemediesFile {
  std::vector<Workaround> remedy;
  ROCMCHECK_FIELDS(remedy)
};

}  // namespace

const std::vector<Workaround>& workarounds() { return config_file<RemediesFile>("remedies.toml").remedy; }

}  // namespace rocmcheck
