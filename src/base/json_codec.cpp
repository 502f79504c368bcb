#include "base/json_codec.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

// Walks a document without building it, and refuses what would exhaust the stack.
class DepthGuard : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*digits*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*name*/) override { return true; }
  bool start_object(size_t /*size*/) override { return descend(); }
  bool start_array(size_t /*size*/) override { return descend(); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }
  bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view message = error.what();
    reject("{}", message.substr(message.find("] ") + 2, 200));
  }

 private:
  bool descend() {
    constexpr int kDeepest = 64;
    if (++depth_ > kDeepest) reject("nested more than {} deep", kDeepest);
    return true;
  }

  int depth_ = 0;
};

void check_syntax(std::string_view source, Json::input_format_t format) {
  DepthGuard guard;
  Json::sax_parse(source, &guard, format, /*strict=*/format == Json::input_format_t::json);
}

}  // namespace

Json parse_json(std::string_view source) {
  if (source.starts_with("\xff\xfe") || source.starts_with("\xfe\xff")) reject("it is UTF-16; save it as UTF-8");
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
