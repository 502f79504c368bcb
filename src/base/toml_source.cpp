#include "base/toml_source.h"

#include <toml++/toml.h>

namespace rocmcheck {
namespace {

Json to_json_value(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    Json object = Json::object();
    for (const auto& [key, value] : *table) object[std::string(key.str())] = to_json_value(value);
    return object;
  }
  if (const auto* list = node.as_array()) {
    Json array = Json::array();
    for (const auto& item : *list) array.push_back(to_json_value(item));
    return array;
  }
  if (const auto* value = node.as_string()) return value->get();
  if (const auto* value = node.as_integer()) return value->get();
  if (const auto* value = node.as_floating_point()) return value->get();
  if (const auto* value = node.as_boolean()) return value->get();
  reject("line {}: dates and times go in quotes", node.source().begin.line);
}

}  // namespace

Json parse_toml(std::string_view source) {
  try {
    return to_json_value(toml::parse(source));
  } catch (const toml::parse_error& error) {
    reject("line {}: {}", error.source().begin.line, error.description());
  }
}

}  // namespace rocmcheck
