#include <gmock/gmock.h>

#include "catalog/known_bugs.h"
#include "catalog/operator_traits.h"
#include "catalog/patterns.h"
#include "catalog/targets.h"
#include "catalog/variables.h"
#include "catalog/workarounds.h"
#include "checks/table.h"
#include "workloads/operators/sweep.h"

namespace rocmcheck {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;

TEST(Checks, ComeAfterTheirPrerequisitesAndAtNoLowerLevel) {
  std::map<CheckId, Level> earlier;
  for (const Check& check : all_checks()) {
    for (const auto& id : check.after)
      EXPECT_TRUE(earlier.contains(id) && earlier.at(id) <= check.level) << check.id.str() << " after " << id.str();
    EXPECT_TRUE(earlier.emplace(check.id, check.level).second) << check.id.str();
  }
}

TEST(Configs, NameRealChecksAndGiveTheirSources) {
  for (const ErrorPattern& pattern : error_patterns()) {
    EXPECT_THAT(pattern.source, Not(IsEmpty()));
    for (const ErrorCause& cause : pattern.causes) EXPECT_THAT(check_ids(), Contains(cause.check.str()));
  }
  for (const CheckId& check : known_bug_checks()) {
    EXPECT_THAT(check_ids(), Contains(check.str()));
    for (const KnownBug& bug : known_bugs(check)) {
      EXPECT_FALSE(bug.source.empty() || bug.fix.empty()) << bug.title;
      EXPECT_TRUE(bug.log.empty() || first_with(log_patterns(), &LogPattern::id, bug.log) != nullptr) << bug.title;
    }
  }
  for (const VariableRule& rule : variable_rules()) EXPECT_THAT(rule.source, Not(IsEmpty()));
  for (const LogPattern& pattern : log_patterns()) EXPECT_THAT(pattern.source, Not(IsEmpty()));
  for (const Workaround& workaround : workarounds()) EXPECT_THAT(workaround.source, Not(IsEmpty()));
}

TEST(Configs, GiveEachTraitToSomeOperatorAndNotToAll) {
  const Strings samples = {"matmul", "convolution", "sum", "batch_norm", "argmax", "reshape", "lstm"};
  for (const auto& name : names_of<Trait>()) {
    const auto has_it = [&](const std::string& sample) {
      return has_trait(OperatorName(sample), *parse_enum<Trait>(name));
    };
    EXPECT_TRUE(std::ranges::any_of(samples, has_it) && !std::ranges::all_of(samples, has_it)) << name;
  }
}

TEST(Configs, GiveEachDeviceIdAndMachineValueToOneTarget) {
  for (const TargetInfo& info : known_targets()) {
    EXPECT_EQ(processor_of_machine(info.machine), info.name.str());
    EXPECT_EQ(GfxTarget::from_override(info.name.override_value()), info.name);
    for (const unsigned device : info.devices) EXPECT_EQ(find_target_of_device(device), &info);
  }
}

TEST(Sweep, TheStandardLevelHasHalfPrecisionProductsConvolutionsAndAttention) {
  for (const char* group : {"matmul", "convolution", "attention"}) {
    EXPECT_THAT(mapped(sweep_cases(group, Level::standard), &SweepCase::dtype),
                testing::IsSupersetOf({DType::float16, DType::bfloat16}));
  }
}

TEST(Sweep, ACaseIsDrawnWithItsLayoutAndShrinksAlongItsLargestDimension) {
  const SweepCase product{
      .call = "addmm(randn[3].constant, randn[2,100].t, randn[100,3], 0.5)", .dtype = DType::float16, .backward = true};
  const OperatorCase drawn = product.draw(0);
  EXPECT_EQ(spell_values(drawn.call.arguments), R"("$", "$", "$", 0.5)");
  EXPECT_EQ(drawn.inputs[1].values.strides, (Sizes{1, 2}));
  EXPECT_EQ(mapped(drawn.inputs, &Input::differentiated), (std::vector{false, true, true}));
  EXPECT_EQ(product.shrunk().call, "addmm(randn[3].constant, randn[2,50].t, randn[50,3], 0.5)");
  EXPECT_THROW(SweepCase{.call = "sum(gauss[3])"}.draw(0), BadInput);
}

}  // namespace
}  // namespace rocmcheck
