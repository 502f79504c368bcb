#include "remedy/cure.h"

#include <gmock/gmock.h>

#include "base/lists.h"

namespace rocmcheck {
namespace {

const std::vector<Candidate> kCandidates = {
    {{{{"A", "0"}}}, "a"}, {{{{"B", "0"}, {"C", "0"}}}, "b"}, {{{{"D", "0"}}}, "d"}};

TEST(Cure, KeepsOnlyTheSettingsThatItNeeds) {
  const Cure cure = search_cure(kCandidates, [](const EnvironmentChange& change) {
    return change.set.contains("A") && change.set.contains("C") ? TrialOutcome::cured : TrialOutcome::still_wrong;
  });
  EXPECT_EQ(cure.found.value_or(EnvironmentChange{}).str(), "A=0, C=0");
  EXPECT_EQ(cure.side_effect, "a b");
}

TEST(Cure, TriesNothingAfterAHang) {
  int tried = 0;
  const Cure cure = search_cure(kCandidates, [&](const EnvironmentChange&) {
    return ++tried == 2 ? TrialOutcome::hung : TrialOutcome::still_wrong;
  });
  EXPECT_EQ(tried, 2);
  EXPECT_THAT(mapped(cure.trials, &Trial::outcome),
              testing::ElementsAre("did not help", "hung", "untried: the GPU hung", "untried: the GPU hung"));
}

}  // namespace
}  // namespace rocmcheck
