#include "base/json_codec.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

// Walks a document without building it, and refuses what would exhaust the stack, the memory or the user's patience.
class SizeGuard : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return count_value(); }
  bool boolean(bool /*value*/) override { return count_value(); }
  bool number_integer(number_integer_t /*value*/) override { return count_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*digits*/) override { return count_value(); }
  bool string(string_t& /*value*/) override { return count_value(); }
  bool binary(binary_t& /*value*/) override { return count_value(); }
  bool start_object(size_t /*size*/) override { return descend(); }
  bool start_array(size_t /*size*/) override { return descend(); }
  bool end_object() override { return ascend(); }
  bool end_array() override { return ascend(); }
  bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view message = error.what();
    reject("{}", message.substr(message.find("] ") + 2, 200));
  }

  // An object that keeps its order compares each new key with all before it.
  bool key(string_t& /*name*/) override {
    constexpr uint64_t kMostKeys = 50'000;
    key_comparisons_ += open_.back();
    if (key_comparisons_ > kMostKeys * kMostKeys / 2) reject("it has too many keys; an object may have {}", kMostKeys);
    return true;
  }

 private:
  bool count_value() {
    constexpr size_t kMostValues = 10'000'000;
    constexpr size_t kMostItems = 1'000'000;
    if (++values_ > kMostValues) reject("it holds more than {} values", kMostValues);
    if (!open_.empty() && ++open_.back() > kMostItems) reject("a list has more than {} items", kMostItems);
    return true;
  }

  bool descend() {
    constexpr size_t kDeepest = 64;
    count_value();
    open_.push_back(0);
    if (open_.size() > kDeepest) reject("nested more than {} deep", kDeepest);
    return true;
  }

  bool ascend() {
    open_.pop_back();
    return true;
  }

  std::vector<size_t> open_;  // The items so far in each list or object that has not ended.
  size_t values_ = 0;
  uint64_t key_comparisons_ = 0;
};

void check_syntax(std::string_view source, Json::input_format_t format) {
  SizeGuard guard;
  Json::sax_parse(source, &guard, format, /*strict=*/format == Json::input_format_t::json);
}

}  // namespace

Json parse_json(std::string_view source) {
  if (starts_as_utf16(source)) reject("it is UTF-16, as PowerShell's > writes it; save it as UTF-8, as -o FILE does");
  check_syntax(source, Json::input_format_t::json);
  return Json::parse(source);
}

Json parse_messagepack(std::string_view bytes) {
  check_syntax(bytes, Json::input_format_t::msgpack);
  return Json::from_msgpack(bytes, /*strict=*/false);
}

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string JsonPlace::str() const {
  if (parent == nullptr) return "the top level";
  return parent->parent == nullptr ? std::string(key) : text("{}.{}", *parent, key);
}

void JsonPlace::expect(bool holds, std::string_view expected) const {
  if (!holds) reject("{}: expected {}", *this, expected);
}

void JsonPlace::check_keys(const Json& object, const Strings& known) const {
  expect(object.is_object(), "a table");
  if (!rejects_unknown_keys) return;
  for (auto item = object.begin(); item != object.end(); ++item) {
    if (!contains(known, item.key())) reject("{}: unknown key.{}", at(item.key()), suggestion(item.key(), known));
  }
}

}  // namespace rocmcheck
