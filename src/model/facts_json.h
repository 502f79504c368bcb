#pragma once

#include "base/json_codec.h"
#include "model/facts.h"

// The codec for Facts is large, so it is compiled once.
namespace rocmcheck {

Json encode_facts(const Facts& facts);
// Throws BadInput.
Facts decode_facts(const Json& json);

}  // namespace rocmcheck
