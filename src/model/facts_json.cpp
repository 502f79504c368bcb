#include "model/facts_json.h"

namespace rocmcheck {

Json encode_facts(const Facts& facts) { return encode(facts); }

Facts decode_facts(const Json& json) {
  constexpr size_t kMostGpus = 1024;
  auto facts = decode<Facts>(json);
  if (facts.gpus.size() > kMostGpus) reject("it lists more than {} GPUs", kMostGpus);
  // The rest of the program trusts these.
  for (size_t i = 0; i < facts.gpus.size(); ++i) {
    if (std::cmp_not_equal(facts.gpus[i].index, i)) reject("the GPUs are not numbered in order");
  }
  for (const Component& component : facts.software.components) {
    if (component.parts.empty()) reject("the component {} has no files", component.name);
  }
  return facts;
}

}  // namespace rocmcheck
