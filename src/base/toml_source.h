#pragma once

#include "base/json_codec.h"

namespace rocmcheck {

// Throws BadInput with the line of a syntax error.
Json parse_toml(std::string_view source);

// Unlike JSON from other releases, TOML is typed by people: an unknown key is a mistake.
template <class T>
Result<T> decode_toml(std::string_view name, std::string_view source) {
  return parsing(name, [&] { return decode<T>(parse_toml(source), {.rejects_unknown_keys = true}); });
}

}  // namespace rocmcheck
