#include "core/executor/job_ref.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

TEST(JobRef, KeepsItsJobEveryEpochAndItsPriority) {
  JobFactory factory;
  Job& job = factory.CreateJob();
  for (uint32_t epoch = 0; epoch < 1U << JobState::kEpochBits; ++epoch) {
    JobRef original(job, epoch, INT64_MIN);
    const JobRef& ref = JobRef::FromTask(original.task());
    EXPECT_EQ(&ref.job(), &job);
    EXPECT_EQ(ref.epoch(), epoch);
    EXPECT_EQ(ref.priority(), INT64_MIN);
  }
}

TEST(JobRef, IsStaleOnceItsJobIsClaimedEvenIfThatIsQueuedAgain) {
  JobFactory factory;
  Job& job = factory.CreateJob();
  const JobRef first(AddReference(job), /*epoch=*/0, /*priority=*/0);
  const JobRef second(AddReference(job), /*epoch=*/0, /*priority=*/0);
  EXPECT_FALSE(first.ReleaseIfStale());
  ASSERT_TRUE(job.TryClaim());
  EXPECT_TRUE(first.ReleaseIfStale());
  job.Unclaim();
  EXPECT_TRUE(second.ReleaseIfStale());
}

}  // namespace
}  // namespace takeaway
