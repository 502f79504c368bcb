#include "json_mutator.h"

#include <random>

#include "base/json_codec.h"

namespace rocmcheck {
namespace {

using Dice = std::minstd_rand;

// Walks down at random, so that short lists and single fields are hit as often as the items of long lists.
Json& some_part(Json& json, Dice& dice) {
  if (!json.is_structured() || json.empty() || dice() % 8 == 0) return json;
  return some_part(*std::next(json.begin(), static_cast<std::ptrdiff_t>(dice() % json.size())), dice);
}

Json extreme_like(const Json& json, Dice& dice) {
  static const Json numbers = {0, 1, -1, 2, 64, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, UINT64_MAX, 1e308, -1e308};
  static const Json words = {"", ".", "/", ":", "\n", "{}", "=", "-1", "99999999999999999999", "gfx1030", "11.0.0"};
  if (json.is_boolean()) return !json.get<bool>();
  if (json.is_number()) return numbers[dice() % numbers.size()];
  if (json.is_string()) return words[dice() % words.size()];
  return json.is_array() ? Json::array() : Json::object();
}

void change(Json& document, Dice& dice) {
  Json other = some_part(document, dice);
  Json& part = some_part(document, dice);
  const auto choice = dice() % 6;
  if (part.is_structured() && !part.empty() && choice < 3) {
    const auto item = std::next(part.begin(), static_cast<std::ptrdiff_t>(dice() % part.size()));
    if (choice == 0 && part.is_array()) {
      part.push_back(Json(*item));
    } else {
      part.erase(item);
    }
  } else if (part.is_null() || part.type() == other.type()) {
    part = choice == 3 ? extreme_like(other, dice) : std::move(other);
  } else {
    part = choice == 3 ? Json() : extreme_like(part, dice);
  }
}

}  // namespace

std::optional<std::string> mutate_json(std::string_view document, unsigned seed) {
  auto json = parsing("", [&] { return parse_json(document); });
  if (!json) return std::nullopt;
  Dice dice(seed);
  change(*json, dice);
  return dump_json(*json);
}

}  // namespace rocmcheck
