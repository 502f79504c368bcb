#include "cli/config.h"

#include "base/lists.h"
#include "base/paths.h"
#include "base/toml_source.h"
#include "catalog/targets.h"
#include "checks/table.h"
#include "host/host.h"
#include "os/clock.h"
#include "os/process.h"

namespace rocmcheck {
namespace {

struct ToleranceTable {
  std::optional<double> float16, bfloat16, float32, float64;
  ROCMCHECK_FIELDS(float16, bfloat16, float32, float64)
};

// [options] is read apart, since its keys are the command line's.
struct ConfigFile {
  int config_version = 1;
  std::map<std::string, std::string> options;
  GpuDemands gpus;
  CodeDemands code;
  VersionDemands versions;
  ToleranceTable tolerance;
  std::vector<WaiverRule> waiver;
  ROCMCHECK_FIELDS(config_version, options, gpus, code, versions, tolerance, waiver)
};

const std::vector<Strings> kExclusive = {{"python", "libtorch"}, {"cpu-only", "torch-device", "gpu"},
                                         {"verbose", "quiet"},   {"root", "from"},
                                         {"pid", "from"},        {"target", "for"}};

Strings values_of(const Json& value, const Option& option) {
  if (option.value.empty()) {
    if (!value.is_boolean()) reject("expected true or false");
    return value.get<bool>() ? Strings{""} : Strings{};
  }
  if (value.is_array() && !option.repeats) reject("expected one value");
  return mapped(value.is_array() ? value : Json::array({value}), [](const Json& item) {
    if (!item.is_string() && !item.is_number()) reject("expected text or a number");
    return item.is_string() ? item.get<std::string>() : item.dump();
  });
}

// Each value is tried on a spare set of options, so that a mistake is found here, where its line is known.
std::map<std::string, Strings> read_options(const Json& table) {
  const auto commands = all_commands();
  Options known;
  for (const Subcommand& command : commands) {
    if (command.name == "check" || command.name == "image") append(known, command.options);
  }
  std::erase_if(known, [](const Option& option) { return option.long_name() == "config"; });
  if (!table.is_object()) reject("options: expected a table");
  std::map<std::string, Strings> options;
  for (auto entry = table.begin(); entry != table.end(); ++entry) {
    const std::string name = replace_all(entry.key(), "_", "-");
    options[name] = or_reject(parsing("options." + entry.key(), [&] {
      const Option* option = first_with(known, &Option::long_name, name);
      if (option == nullptr) reject("unknown key.{}", suggestion(name, mapped(known, &Option::long_name)));
      const Strings values = values_of(*entry, *option);
      for (const auto& value : values) give_value(*option, value);
      return values;
    }));
  }
  return options;
}

void check_waivers(const std::vector<WaiverRule>& waivers) {
  const Strings ids = check_ids();
  for (size_t i = 0; i < waivers.size(); ++i) {
    const WaiverRule& rule = waivers[i];
    if (trim(rule.reason).empty() || rule.check.empty()) reject("waiver.{}: a waiver needs a check and a reason", i);
    const auto is_waived = [&](const std::string& id) { return matches_glob(rule.check, id); };
    if (std::ranges::none_of(ids, is_waived))
      reject("waiver.{}.check: \"{}\" matches no check.{}", i, rule.check, suggestion(rule.check, ids));
  }
}

void name_targets_by_chip(Json& document, const char* table) {
  const Json::json_pointer place(text("/{}/targets", table));
  if (!document.contains(place) || !document[place].is_array()) return;
  for (size_t i = 0; i < document[place].size(); ++i) {
    Json& name = document[place][i];
    if (!name.is_string() || GfxTarget::parse(name.get<std::string>())) continue;
    const auto target = target_named(name.get<std::string>());
    if (!target) reject("{}.targets.{}: {}", table, i, target.error().message);
    name = target->processor;
  }
}

void check_ranges(const Json& versions) {
  if (!versions.is_object()) return;
  for (auto entry = versions.begin(); entry != versions.end(); ++entry) {
    // As a number, 6.10 would be 6.1.
    if (!entry->is_string()) reject(R"(versions.{0}: expected text in quotes, as in {0} = "6.3")", entry.key());
    if (!VersionDemand::parse(entry->get<std::string>()))
      reject(R"(versions.{}: {} is no range such as "6.3", ">=6.3, <7" or "~=6.3")", entry.key(), dump_json(*entry));
  }
}

// No shell has seen the file's paths.
std::string with_home(const std::string& value) {
  const Environment variables = current_environment();
  const std::string home = value_of(variables, "HOME").value_or(value_or_empty(variables, "USERPROFILE"));
  return value.starts_with("~/") && !home.empty() ? path_in(home, value.substr(2)) : value;
}

Config read_config(Json document) {
  if (document.value("config_version", Json(1)) > 1) reject("config_version: this file is for a newer rocmcheck");
  Config config{.options = read_options(document.value("options", Json::object()))};
  document.erase("options");
  if (document.contains("waiver") && document["waiver"].is_object())
    document["waiver"] = Json::array({document["waiver"]});
  for (const char* table : {"gpus", "code"}) name_targets_by_chip(document, table);
  check_ranges(document.value("versions", Json()));
  const auto file = decode<ConfigFile>(document, {.rejects_unknown_keys = true});
  check_waivers(file.waiver);
  if (file.gpus.min_memory_gib && !(*file.gpus.min_memory_gib >= 0))
    reject("gpus.min_memory_gib: expected a number from 0 up");
  for (const auto& [dtype, factor] :
       decode<std::map<std::string, double>>(document.value("tolerance", Json::object()))) {
    if (!(factor > 0) || std::isinf(factor)) reject("tolerance.{}: expected a factor above 0", dtype);
    config.tolerances[dtype] = factor;
  }
  config.policy = {file.gpus, file.code, file.versions, file.waiver,
                   utc_timestamp().substr(0, std::string_view("2000-01-01").size())};
  return config;
}

}  // namespace

Config load_config(const std::string& path) {
  const std::string content = or_reject(live_host()->read(path));
  // What a failed download or template leaves behind would otherwise open the gate.
  if (trim(content, "\xef\xbb\xbf \t\r\n").empty())
    reject("{} is empty. For a policy that demands nothing, write a comment in it.", path);
  return or_reject(read_toml(path, content, read_config));
}

Option config_option(Selection& selection, Request& request) {
  return {"--config", "FILE", "A policy in TOML: option defaults, demands, tolerances and waivers",
          [&](const std::string& path) {
            Config config = load_config(path);
            selection.policy = std::move(config.policy);
            request.tolerances = std::move(config.tolerances);
          }};
}

void apply_defaults(const Config& config, const Options& options, const Strings& given) {
  Strings settled = given;
  for (const Strings& group : kExclusive) {
    if (std::ranges::any_of(group, [&](const auto& name) { return contains(given, name); })) append(settled, group);
  }
  for (const Option& option : options) {
    const auto found = config.options.find(option.long_name());
    if (found == config.options.end() || contains(settled, found->first)) continue;
    for (const auto& value : found->second) give_value(option, with_home(value));
  }
}

}  // namespace rocmcheck
