#include "report/format_1.h"

#include "base/lists.h"
#include "checks/table.h"
#include "model/environment_change.h"

namespace rocmcheck {
namespace {

// Any key may be absent, and then has its default.
Json field(const Json& object, const char* key, const Json& otherwise = {}) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? otherwise : *found;
}

Json table(const Json& object, const char* key) {
  Json value = field(object, key, Json::object());
  if (!value.is_object()) reject("{}: expected a table", key);
  return value;
}

Json list(const Json& object, const char* key) {
  Json value = field(object, key, Json::array());
  if (!value.is_array()) reject("{}: expected a list", key);
  return value;
}

std::string text_field(const Json& object, const char* key) {
  const Json value = field(object, key, "");
  if (!value.is_string()) reject("{}: expected text", key);
  return value.get<std::string>();
}

Json only(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (object.contains(key)) kept[key] = object[key];
  }
  return kept;
}

Json of_kind(const char* kind, Json fields) {
  fields["kind"] = kind;
  return fields;
}

Json platform_of(const Json& facts) {
  const Json system = table(facts, "system");
  if (!field(facts, "image").is_null()) {
    const Json image = table(facts, "image");
    Json platform = of_kind("image", only(image, {"target_bytes", "lists_targets"}));
    platform["distribution"] = table(system, "distribution");
    platform["architecture"] = field(image, "platform", "");
    platform["history"] = image;
    return platform;
  }
  const bool is_wsl = !field(system, "wsl").is_null();
  Json platform = is_wsl ? of_kind("wsl", table(system, "wsl")) : of_kind("linux", only(facts, {"driver", "npus"}));
  platform["system"] = system;
  return platform;
}

// Format 1 kept one temperature, the power, and the counts of uncorrectable errors alone.
Json health_of(const Json& device) {
  Json sensors = only(device, {"watts"});
  if (!field(device, "celsius").is_null()) sensors["temperatures"] = Json::array({only(device, {"celsius"})});
  Json blocks = Json::array();
  const Json counts = table(device, "uncorrectable_errors");
  for (const auto& [block, count] : counts.items())
    blocks.push_back({{"block", block}, {"file", block + "_err_count"}, {"uncorrectable", count}});
  return {{"sensors", sensors}, {"errors", {{"blocks", blocks}}}};
}

Json gpus_of(const Json& facts) {
  Json gpus = list(facts, "gpus");
  for (Json& gpu : gpus) {
    if (!field(gpu, "device").is_null()) gpu["device"]["health"] = health_of(table(gpu, "device"));
  }
  return gpus;
}

Json software_of(const Json& facts) {
  Json software = table(facts, "software");
  if (!field(table(software, "stack"), "rocm").is_null()) {
    Json& rocm = software["stack"]["rocm"];
    rocm["has_space_in_path"] = has_text(text_field(rocm, "library_folder"), " ");
  }
  if (field(software, "python").is_null()) return software;
  Json packages = list(table(software, "python"), "packages");
  for (Json& package : packages) {
    const std::string pin = text_field(package, "required_torch");
    if (!pin.empty()) package["requirements"] = Json::array({{{"package", "torch"}, {"specifier", "==" + pin}}});
  }
  software["python"]["packages"] = packages;
  return software;
}

// Format 1 holds a grade, and a bound that the policy has scaled already.
Json operator_result(const Json& old, const std::string& check, const Json& tolerances) {
  Json result = of_kind("operator", old);
  const bool is_statistical = check == "numerics.random";
  const double factor = is_statistical ? 1 : tolerances.value(old.value("dtype", ""), 1.0);
  result["bound"] = field(old, "tolerance", 0).get<double>() / factor;
  result["is_statistical"] = is_statistical;
  const Json grade = field(old, "grade", "skipped");
  if (grade != "skipped" && grade != "undecided") return result;
  if (field(old, "mishap").is_null()) {
    const std::string said = join(list(old, "observations").get<Strings>());
    result["observations"] = Json::array();
    result["cpu_mishap"] = {{"kind", grade == "skipped" ? "unavailable" : "error"},
                            {"detail", replace_all(said, "The CPU gave no reference: ", "")}};
  } else if (grade == "skipped" && field(old["mishap"], "kind") == "error") {
    result["mishap"]["kind"] = "unavailable";
  }
  return result;
}

// Format 1 nests results by device and check, and notes only once per device where it stopped.
class ResultList {
 public:
  explicit ResultList(const Json& facts)
      : tolerances_(table(table(facts, "request"), "tolerances")), is_complete_(field(facts, "complete", true)) {}

  void add_hip_tests(const Json& tests) {
    gpu_ = field(tests, "gpu", 0);
    for (const char* name : {"copies", "kernel"}) {
      if (!field(tests, name).is_null()) add(text("runtime.{}", name), "", of_kind("hip_test", table(tests, name)));
    }
  }

  void add_device(const Json& run) {
    gpu_ = field(run, "gpu");
    measured_.clear();
    add("torch.device", "", of_kind("first_operator", {{"mishap", field(run, "first_use")}}));
    for (const Json& group : list(run, "groups")) add_operators(group.value("check", ""), group);
    const bool was_cut_short = !is_complete_ && list(run, "workloads").empty() && !list(run, "groups").empty();
    if (was_cut_short) add(measured_.back(), "", of_kind("unfinished", {}));
    for (const Json& workload : list(run, "workloads")) add_workload(workload, run);
    if (!field(run, "throughput").is_null())
      add("numerics.throughput", "", of_kind("throughput", table(run, "throughput")));
    if (text_field(run, "stopped_by").empty()) return;
    for (const Check& check : all_checks()) {
      if (runs_on_torch_device(check.suite) && !contains(measured_, check.id.str()))
        add(check.id.str(), "", of_kind("unfinished", only(run, {"stopped_by"})));
    }
  }

  const Json& results() const { return results_; }

 private:
  void add(const std::string& check, const std::string& label, const Json& measured) {
    results_.push_back({{"id", {{"check", check}, {"gpu", gpu_}, {"label", label}}}, {"measured", measured}});
    add_once(measured_, check);
  }

  void add_operators(const std::string& check, const Json& part) {
    for (const Json& old : list(part, "operators"))
      add(check, old.value("label", ""), operator_result(old, check, tolerances_));
  }

  void add_workload(const Json& workload, const Json& run) {
    const std::string name = workload.value("name", "");
    const std::string check = "workload." + name;
    add_operators(check, workload);
    add(check, name + ": the whole model", of_kind("model", only(workload, {"data", "on_cpu", "on_device"})));
    if (!field(workload, "on_device").is_null() || (field(run, "device") == "cpu" && is_complete_)) return;
    const bool hung = !text_field(run, "stopped_by").empty();
    add(check, "", of_kind("unfinished", hung ? only(run, {"stopped_by"}) : Json()));
  }

  Json tolerances_;
  bool is_complete_;
  Json gpu_;
  Strings measured_;  // The checks that this device has results for.
  Json results_ = Json::array();
};

Json judged_run(const Json& facts) {
  const Json measured = table(facts, "measured");
  Json run = only(measured, {"hsa", "smi", "hip", "torch", "torch_targets"});
  run["conditions"] = {{"change", table(table(facts, "remedy"), "change")}};
  run["complete"] = field(facts, "complete", true);
  run["devices"] = Json::array();
  ResultList results(facts);
  for (const Json& tests : list(measured, "hip_tests")) results.add_hip_tests(tests);
  for (const Json& device : list(measured, "runs")) {
    run["devices"].push_back({{"gpu", field(device, "gpu")}, {"name", field(device, "device", "cpu")}});
    results.add_device(device);
  }
  run["results"] = results.results();
  return run;
}

// Of any other run, format 1 holds only how it ended, in words.
Json bare_outcome(const std::string& said) {
  static const std::map<std::string, std::string> kOutcomes = {{"did not help", "failed"},
                                                               {"hung", "hung"},
                                                               {"untried: the GPU hung", "untried_after_hang"},
                                                               {"untried: out of time", "untried_for_time"}};
  if (kOutcomes.contains(said)) return {{"outcome", kOutcomes.at(said)}};
  if (has_text(said, "failed ")) return {{"outcome", "failed"}, {"failed_check", tokens(said).back()}};
  return {{"outcome", "undecided"}};
}

Json bare_run(const char* purpose, const EnvironmentChange& change, const Json& outcome) {
  return {{"purpose", purpose}, {"conditions", {{"change", encode(change)}}}, {"bare", outcome}};
}

Json runs_of(const Json& facts) {
  Json runs = Json::array();
  if (field(table(facts, "request"), "level") == "passive") return runs;
  runs.push_back(judged_run(facts));
  const Json remedy = table(facts, "remedy");
  const auto change_in = [](const Json& object, const char* key) {
    return decode<EnvironmentChange>(table(object, key));
  };
  for (const Json& other : list(remedy, "alternatives"))
    runs.push_back(bare_run("level", change_in(other, "change"), bare_outcome(other.value("outcome", ""))));

  const EnvironmentChange base = change_in(remedy, "change");
  const Json cure = table(remedy, "cure");
  for (const Json& trial : list(cure, "trials")) {
    const std::string said = trial.value("outcome", "");
    const bool got_further = said == "unconfirmed" || said.starts_with("helped at first");
    runs.push_back(
        bare_run(got_further ? "confirmation" : "trial", base.then(change_in(trial, "change")), bare_outcome(said)));
  }
  if (!field(cure, "found").is_null()) {
    const Json passed = {{"outcome", "passed"}, {"ran_workloads", field(cure, "ran_workloads", false)}};
    runs.push_back(bare_run("confirmation", base.then(change_in(cure, "found")), passed));
  }
  return runs;
}

Json record_of(const Json& facts) {
  if (!facts.is_object()) reject("facts: expected a table");
  Json record = only(facts, {"started", "complete"});
  record["request"] = table(facts, "request");
  if (text_field(record["request"], "torch_device").empty()) record["request"].erase("torch_device");
  const Json application = {{"process", table(facts, "process")}, {"software", software_of(facts)}};
  record["inspection"] = {
      {"platform", platform_of(facts)}, {"gpus", gpus_of(facts)}, {"applications", Json::array({application})}};
  record["runs"] = runs_of(facts);
  return record;
}

}  // namespace

Json migrate_from_format_1(const Json& facts) {
  try {
    return record_of(facts);
  } catch (const Json::exception& error) {
    reject("its facts are damaged: {}", error.what());
  }
}

}  // namespace rocmcheck
