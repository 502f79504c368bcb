#include "probes/job.h"

#include <gmock/gmock.h>

#include "base/result.h"

namespace rocmcheck {
namespace {

TEST(Job, SlurmsListOfHostsKeepsItsZeros) {
  EXPECT_THAT(expand_hosts("gpu[08-10,7],login"), testing::ElementsAre("gpu08", "gpu09", "gpu10", "gpu7", "login"));
  EXPECT_THAT(expand_hosts("r[1-2]n[1-2]"), testing::ElementsAre("r1n1", "r1n2", "r2n1", "r2n2"));
  for (const char* bad : {"gpu[1-", "gpu[3-1]", "gpu[0-4000000000]"}) EXPECT_THROW(expand_hosts(bad), BadInput);
}

TEST(Job, ABatchScriptIsNoStep) { EXPECT_FALSE(job_in({{"SLURM_NTASKS", "4"}, {"SLURM_PROCID", "0"}})); }

TEST(Job, TorchrunWithinSrunCountsItsOwnRanks) {
  const auto job =
      job_in({{"SLURM_STEP_NUM_TASKS", "2"}, {"TORCHELASTIC_RUN_ID", "none"}, {"RANK", "9"}, {"WORLD_SIZE", "16"}});
  EXPECT_EQ(job.value().task, 9);
  EXPECT_EQ(job.value().tasks, 16);
}

}  // namespace
}  // namespace rocmcheck
