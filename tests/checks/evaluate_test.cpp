#include <gmock/gmock.h>

#include "report/headline.h"
#include "report/wording.h"
#include "support/fake_runner.h"
#include "support/findings.h"
#include "support/machine.h"

namespace rocmcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Machine needing_override() { return Machine().gpu("gfx1032").wheel({"gfx1030"}); }

TEST(Evaluator, OneWorkloadDoesNotShowThatPyTorchComputesCorrectly) {
  EXPECT_THAT(
      headline(healthy().run_healthy()),
      testing::MatchesRegex("PyTorch computes correctly on the GPU, in [0-9]+ tests of operators and 3 models."));
  for (const Selection& narrow : {Selection{.only = {"workload.linear"}}, Selection{.skip = {"numerics.convolution"}}})
    EXPECT_THAT(headline(healthy().run_healthy(narrow)), testing::HasSubstr("the others were left out"));
}

TEST(Evaluator, AHealthyMachinePassesAndIsVerified) {
  const Report report = healthy().run_healthy();
  EXPECT_EQ(report.verdict, Status::pass);
  EXPECT_EQ(report.environment.verified, Verified::workloads);
}

TEST(Evaluator, OneCauseGivesOneFailureAndNamesItselfInWhatItBlocks) {
  Machine machine = healthy();
  machine.platform().driver.kfd.access = Access::absent;
  const Report report = machine.run_healthy();
  EXPECT_THAT(failures(report), ElementsAre("access.kfd"));
  EXPECT_EQ(finding(report, "workload.mnist").blocked_by, "access.kfd"_check);
  EXPECT_NE(report.environment.verified, Verified::workloads);
}

TEST(Evaluator, IndependentCausesAreAllReported) {
  Machine machine = needing_override();
  machine.platform().driver.kfd.access = Access::absent;
  EXPECT_THAT(failures(machine.passive()), ElementsAre("access.kfd", "override.needed"));
}

TEST(Evaluator, AWarningBlocksNothing) {
  const Report report = Machine().gpu("gfx1100").wheel({"gfx1030"}).without_pytorch().passive();
  EXPECT_EQ(finding(report, "torch.build").status, Status::warn);
  EXPECT_THAT(failures(report), ElementsAre("kernels.rocblas"));
}

TEST(Evaluator, AWrongOperatorBlocksNoWorkloadButAWrongCopyBlocksTheSweep) {
  const Report wrong_sum = healthy().run(FakeRunner().fails("sum *"));
  EXPECT_THAT(failures(wrong_sum), ElementsAre("numerics.reductions"));
  EXPECT_EQ(finding(wrong_sum, "workload.mnist").status, Status::pass);
  const Report wrong_copy = healthy().run(FakeRunner().fails("copy_ *").fails("sum *"));
  EXPECT_THAT(failures(wrong_copy), ElementsAre("numerics.copies"));
}

TEST(Evaluator, NoSelectionHidesAVariableThatTheResultsRelyOn) {
  const Selection only_a_workload{.only = {"workload.linear"}};
  const Selection without_override{.skip = {"override.*"}};
  EXPECT_THAT(failures(needing_override().run_healthy(without_override)), ElementsAre("override.needed"));
  EXPECT_THAT(failures(needing_override().passive(without_override)), ElementsAre("override.needed"));
  EXPECT_THAT(failures(Machine().gpu("gfx90c").gpu("gfx1030").wheel({"gfx1030"}).run_healthy(only_a_workload)),
              ElementsAre("visibility.integrated"));
}

TEST(Evaluator, ChecksThatRelyOnNoVariableAreNotFailedForOne) {
  EXPECT_THAT(failures(needing_override().passive({.only = {"driver.*"}})), IsEmpty());
}

TEST(Evaluator, ASelectionInWhichNothingAppliesIsUndecided) {
  EXPECT_THAT(ids_with(healthy().passive({.only = {"kernels.policy"}}), Status::error), ElementsAre("run.selection"));
  EXPECT_EQ(healthy().as_image().passive({.only = {"gpu.*"}}).verdict, Status::error);
  EXPECT_EQ(healthy().passive({.only = {"gpu.policy"}}).verdict, Status::error);
  EXPECT_EQ(healthy().passive({.only = {"wsl.*", "gpu.present"}}).verdict, Status::pass);
}

TEST(Evaluator, APolicysDemandsHoldWhateverIsSelected) {
  const Selection selection{.only = {"gpu.present"}, .policy = {.versions = {.rocm = VersionDemand::parse(">=7")}}};
  EXPECT_THAT(failures(healthy().passive(selection)), ElementsAre("rocm.policy"));
}

TEST(Evaluator, AWaiverHoldsThroughItsLastDayAndNotAgainstARequirement) {
  Selection selection{.policy = {.waivers = {{"override.*", "known", Date{"2030-01-01"}}}, .today = "2030-01-01"}};
  EXPECT_LT(needing_override().passive(selection).verdict, Status::fail);
  selection.require = {"override.needed"};
  EXPECT_EQ(needing_override().passive(selection).verdict, Status::fail);
  selection.require = {};
  selection.policy.today = "2030-01-02";
  EXPECT_EQ(needing_override().passive(selection).verdict, Status::fail);
}

TEST(Evaluator, NoSpellingOfTheCpuMeetsARequirement) {
  for (const char* spelling : {"cpu", "cpu:0"}) {
    Machine machine = healthy();
    machine.request().torch_device = TorchDevice::parse(spelling);
    const Report report = machine.run_healthy({.require = {"workload.linear"}});
    EXPECT_THAT(finding(report, "workload.linear").title, HasSubstr("only on the CPU"));
    EXPECT_EQ(report.environment.verified, Verified::no);
  }
}

TEST(Evaluator, ALackOfMemoryWarnsAndClaimsNothing) {
  const Report report = healthy().run(FakeRunner().meets("mnist: *", MishapKind::out_of_memory));
  EXPECT_THAT(ids_with(report, Status::warn), ElementsAre("workload.mnist"));
  EXPECT_EQ(report.environment.verified, Verified::kernel);
}

TEST(Evaluator, AChildThatWasKilledDecidesNothing) {
  for (const char* cases : {"mm *", "cifar: *", "runtime.kernel", "torch.device", "torch.import"}) {
    const Report report = healthy().run(FakeRunner().meets(cases, MishapKind::killed));
    EXPECT_EQ(report.verdict, Status::error) << cases;
    EXPECT_THAT(finding(report, ids_with(report, Status::error).at(0)).title, HasSubstr("memory"));
  }
}

TEST(Evaluator, AnImportThatWorksRefutesAMissingLibrary) {
  Machine machine = healthy();
  machine.software().stack.libraries = {{.name = "libnuma.so.1", .needed_by = "/x/libtorch_hip.so"}};
  EXPECT_THAT(failures(machine.passive()), ElementsAre("rocm.libraries"));
  EXPECT_THAT(failures(machine.run_healthy()), IsEmpty());
  EXPECT_THAT(failures(machine.run(FakeRunner().meets("torch.import", MishapKind::error))),
              ElementsAre("rocm.libraries"));
}

TEST(Evaluator, ABusyGpuIsNotTestedAndNotVouchedFor) {
  Machine machine = healthy().gpu("gfx1030");
  machine.last_gpu().node->users = {4242};
  const Report report = machine.run_healthy();
  EXPECT_THAT(statuses(report), testing::IsSupersetOf({"workload.mnist 0 pass", "workload.mnist 1 skip"}));
  EXPECT_EQ(report.environment.verified, Verified::no);
}

TEST(Evaluator, ACureDoesNotVouchForWorkloadsThatTheFilesStillBlock) {
  const Machine machine = Machine("/home/a b").gpu("gfx1030").wheel({"gfx1030"});
  const Report report = machine.run(FakeRunner().fails("runtime.kernel", unless("HSA_ENABLE_SDMA", "0")));
  EXPECT_THAT(failures(report), ElementsAre("rocm.path", "runtime.kernel"));
  EXPECT_EQ(report.environment.verified, Verified::kernel);
}

TEST(Evaluator, WrongNumbersAreNotHiddenBehindACauseInTheFiles) {
  const Machine machine = Machine("/home/a b").gpu("gfx1030").wheel({"gfx1030"});
  EXPECT_THAT(failures(machine.run(FakeRunner().fails("mm *"))), ElementsAre("rocm.path", "numerics.matmul"));
}

TEST(Evaluator, APredictionIsTriedThoughOnlyItIsSelected) {
  Machine machine = healthy();
  machine.software().stack.libraries = {{.name = "libnuma.so.1", .needed_by = "/x/libtorch_hip.so"}};
  FakeRunner runner;
  EXPECT_THAT(failures(machine.run(runner, {.only = {"rocm.libraries"}})), IsEmpty());
}

TEST(Evaluator, TwoBuildsOfAmdSmiAreNotBlamedWhenHipListsNoGpuEither) {
  Machine machine = healthy().env("HIP_VISIBLE_DEVICES", "-1");
  machine.software().python->amd_smi_libraries = {"/a/libamd_smi.so", "/b/libamd_smi.so"};
  EXPECT_THAT(failures(machine.run_healthy()), ElementsAre("visibility.filter"));
}

TEST(Evaluator, ACommandToRunAgainKeepsWhatWasAskedFor) {
  Machine machine = healthy();
  machine.request().python = "/opt/my env/python";
  machine.request().seed = 1;
  EXPECT_THAT(finding(machine.run(FakeRunner().errs("mm *", 4e-5)), "numerics.matmul").fix.value().commands,
              ElementsAre("rocmcheck --python '/opt/my env/python' --seed 2"));
}

TEST(Evaluator, TheHeadlinePromisesAWorkingGpuOnlyIfAVariableMendsEveryFailure) {
  Machine machine = Machine().gpu("gfx1032").wheel({"gfx1030"});
  EXPECT_THAT(headline(machine.run_healthy()), testing::HasSubstr("computes correctly"));
  machine.last_gpu().device = PciDevice{.health = {.errors = {.blocks = {{.uncorrectable = 1}}}}};
  EXPECT_THAT(headline(machine.run_healthy()), testing::EndsWith(". 1 more check failed."));
}

TEST(Evaluator, AnInterruptedInspectionJudgesNothing) {
  Machine machine;
  machine.record.complete = machine.record.inspection.complete = false;
  const Report report = machine.passive();
  EXPECT_EQ(report.summary.skip, report.findings.size());
  EXPECT_THAT(ids_with(report, Status::skip), Contains("gpu.present"));
}

}  // namespace
}  // namespace rocmcheck
