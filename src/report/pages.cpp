#include "report/pages.h"

#include <kainjow/mustache.hpp>

#include "base/embedded.h"
#include "base/lists.h"
#include "report/terminal.h"

namespace rocmcheck {
namespace {

namespace mustache = kainjow::mustache;

// Only the keys named "lines" may hold line breaks. Empty text and null count as false.
mustache::data to_template_data(const Json& json, bool keeps_lines = false) {
  if (json.is_string() && !json.get_ref<const std::string&>().empty()) {
    return keeps_lines ? join(mapped(split(json.get<std::string>(), '\n'), printable), "\n")
                       : printable(json.get<std::string>());
  }
  if (json.is_number()) return json.dump();
  if (!json.is_structured()) return json == true;
  mustache::data data(json.is_array() ? mustache::data::type::list : mustache::data::type::object);
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_array()) data.push_back(to_template_data(*item));
    if (json.is_object()) data.set(item.key(), to_template_data(*item, item.key() == "lines"));
  }
  return data;
}

}  // namespace

Json with_status(Status status, Json fields) {
  fields["status"] = name_of(status);
  fields["mark"] = TerminalStyle{}.mark(status);
  return fields;
}

std::string render_page(const std::string& template_path, const Json& view) {
  mustache::data data = to_template_data(view);
  data.set("style", std::string(embedded_file("src/report/page.css")));
  return mustache::mustache(std::string(embedded_file(template_path))).render(data);
}

}  // namespace rocmcheck
