#pragma once

#include <memory>

#include "base/json_codec.h"

// The codec of a record is large, so it is compiled once.
namespace rocmcheck {

struct Record;

Json encode_record(const Record& record);
// Throws BadInput.
std::shared_ptr<const Record> decode_record(const Json& json);

}  // namespace rocmcheck
