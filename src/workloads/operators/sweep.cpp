#include "workloads/operators/sweep.h"

#include <regex>

#include "base/lists.h"
#include "catalog/config_file.h"
#include "workloads/operators/generators.h"

namespace rocmcheck {
namespace {

struct CaseEntry {
  Strings calls;
  std::vector<DType> standard;
  std::vector<DType> full;
  bool backward = false;
  Strings backends = {""};
  bool optional = false;
  std::optional<Moments> draws_from;
  std::string needs;
  std::string source;
  ROCMCHECK_FIELDS(calls, standard, full, backward, backends, optional, draws_from, needs, source)
};

struct GroupFile {
  std::vector<CaseEntry> case_;
  ROCMCHECK_FIELDS(case_)
};

// generator, optional (number), [sizes], .modifiers
const std::regex& tensor_syntax() {
  static const std::regex syntax(R"(([a-z]+)(?:\((\d+)\))?\[([\d, ]*)\]((?:\.\w+)*))");
  return syntax;
}

Sizes sizes_in(const std::string& list) {
  return mapped(tokens(list, ", "),
                [](const std::string& digits) { return parse_number<int64_t>(digits).value_or(0); });
}

// Faults that come and go need several tries, of which large cases can afford two.
int repeats_for(const OperatorCase& operation) {
  constexpr size_t kSmall = 1 << 16;
  const bool is_small =
      std::ranges::all_of(operation.inputs, [](const Input& input) { return input.values.count() <= kSmall; });
  return is_small || operation.call.name == kRoundTrip ? 4 : 2;
}

}  // namespace

std::string SweepCase::label() const {
  return text("{} in {}{}", call, name_of(dtype), backend.empty() ? "" : text(", {} back end", backend));
}

OperatorResult SweepCase::blank_result() const {
  return {.operator_ = Call{call.substr(0, call.find('('))}.aten_name(), .dtype = dtype};
}

SweepCase SweepCase::shrunk() const {
  int64_t largest = 1;
  for (std::sregex_iterator match(call.begin(), call.end(), tensor_syntax()), end; match != end; ++match) {
    for (const int64_t size : sizes_in(match->str(3))) largest = std::max(largest, size);
  }
  SweepCase smaller = *this;
  smaller.call = std::regex_replace(call, std::regex(text(R"(\b{}\b)", largest)), std::to_string((largest + 1) / 2));
  return smaller;
}

OperatorCase SweepCase::draw(uint64_t seed) const {
  const size_t open = call.find('(');
  if (open == std::string::npos || !call.ends_with(')')) reject("{}: expected operator(arguments)", call);
  const std::string arguments = call.substr(open + 1, call.size() - open - 2);
  OperatorCase operation{
      .label = label(),
      .call = {call.substr(0, open), parse_values(std::regex_replace(arguments, tensor_syntax(), "\"$$\"")), backend},
      .optional = optional,
      .draws_from = draws_from};
  if (operation.call.name == kRoundTrip) operation.phase = Phase::copy;
  if (operation.call.name != kRoundTrip && operation.call.is_in_place() && !draws_from) operation.phase = Phase::update;
  Random random(seed, operation.label);
  for (std::sregex_iterator match(arguments.begin(), arguments.end(), tensor_syntax()), end; match != end; ++match) {
    const InputSpec spec{match->str(1), parse_number<size_t>(match->str(2)).value_or(0), sizes_in(match->str(3)),
                         tokens(match->str(4), ".")};
    Input& input = operation.inputs.emplace_back(generate_input(spec, dtype, random));
    input.differentiated = input.differentiated && backward;
    if (contains(spec.modifiers, "updated")) operation.call.updated.push_back(operation.inputs.size() - 1);
  }
  if (operation.inputs.empty()) reject("{}: it has no tensor", call);
  operation.repeats = repeats_for(operation);
  return operation;
}

std::vector<SweepCase> sweep_cases(const std::string& group, Level level) {
  std::vector<SweepCase> cases;
  for (CaseEntry entry : read_config<GroupFile>(text("operators/{}.toml", group)).case_) {
    if (level == Level::full) append(entry.standard, entry.full);
    for (const DType dtype : entry.standard) {
      for (const auto& call : entry.calls) {
        for (const auto& backend : entry.backends)
          cases.push_back({call, dtype, backend, entry.backward, entry.optional, entry.draws_from, entry.needs});
      }
    }
  }
  return cases;
}

}  // namespace rocmcheck
