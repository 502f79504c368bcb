#pragma once

#include "base/embedded.h"
#include "base/toml_source.h"

namespace rocmcheck {

// A file of configs/, parsed on first use. The tests load each one, so a mistake there never ships.
template <class Content>
const Content& config_file(std::string_view name) {
  static const Content content = or_reject(decode_toml<Content>(name, embedded_file(text("configs/{}", name))));
  return content;
}

}  // namespace rocmcheck
