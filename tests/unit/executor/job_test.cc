#include "core/executor/job.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/support/threads.h"
#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

TEST(Job, IsClaimedOnceAndOnlyInItsCurrentEpoch) {
  JobFactory factory;
  Job& job = factory.CreateJob();
  EXPECT_TRUE(job.TryClaim(0));
  EXPECT_FALSE(job.TryClaim());
  const uint32_t epoch = job.Unclaim().epoch;
  EXPECT_FALSE(job.TryClaim(0));
  EXPECT_TRUE(job.TryClaim(epoch));
}

TEST(Job, OnlyTheFirstWakeOfAParkedJobQueuesAndPinsIt) {
  JobFactory factory;
  Job& job = factory.CreateJob({}, JobState{.stage = Stage::kRunning});
  EXPECT_EQ(job.Suspend().stage, Stage::kParked);
  EXPECT_FALSE(job.TryClaim());
  const JobState woken = job.Wake().value_or(JobState());
  EXPECT_FALSE(job.Wake());
  EXPECT_EQ(job.state().pin_count, 1U);
  job.Unpin();
  EXPECT_EQ(job.state().pin_count, 0U);
  EXPECT_TRUE(job.TryClaim(woken.epoch));
}

TEST(Job, WakesDuringARunCauseOneMoreRun) {
  JobFactory factory;
  Job& job = factory.CreateJob({}, JobState{.stage = Stage::kRunning});
  EXPECT_FALSE(job.Wake());
  EXPECT_FALSE(job.Wake());
  const JobState yielded = job.Suspend();
  EXPECT_TRUE(yielded.has_yielded);
  ASSERT_TRUE(job.TryClaim(yielded.epoch));
  EXPECT_EQ(job.Suspend().stage, Stage::kParked);
}

TEST(Job, OnlyTheFirstCancelOfAQueuedOrParkedJobMustEndIt) {
  JobFactory factory;
  for (const Stage stage : {Stage::kQueued, Stage::kParked}) {
    Job& job = factory.CreateJob({}, JobState{.stage = stage});
    EXPECT_TRUE(job.Cancel());
    EXPECT_FALSE(job.Cancel());
    EXPECT_EQ(job.state().stage, Stage::kQueued);
    EXPECT_EQ(job.state().pin_count, 1U);
  }
}

TEST(Job, DoesNotParkAfterACancelDuringItsRun) {
  JobFactory factory;
  Job& job = factory.CreateJob({}, JobState{.stage = Stage::kRunning});
  EXPECT_FALSE(job.Cancel());
  EXPECT_TRUE(job.state().is_cancelled);
  EXPECT_EQ(job.Suspend().stage, Stage::kRunning);
}

TEST(Job, IgnoresCancelsAndWakesAfterItsEnd) {
  JobFactory factory;
  Job& job = factory.CreateJob();
  EndJob(job);
  EXPECT_FALSE(job.Cancel());
  EXPECT_FALSE(job.Wake());
  EXPECT_FALSE(job.state().is_cancelled);
  EXPECT_TRUE(job.has_ended());
}

TEST(Job, ShowsItsMessageOnlyOnceItHasFailed) {
  JobFactory factory;
  for (const Status result : {Status::kFailed, Status::kOk}) {
    Job& job = factory.CreateJob({}, JobState{.stage = Stage::kRunning});
    job.SetMessage(std::string(300, 'x'));
    EXPECT_STREQ(job.GetMessage(), "");
    job.BeginEnd(result, /*has_callback=*/true);
    EXPECT_EQ(job.GetMessage(),
              std::string(result == Status::kFailed ? 255 : 0, 'x'));
  }
}

TEST(Job, ParkingWakesAThreadThatWaitsForAChangeAndEndingWakesAll) {
  JobFactory factory;
  Job& job = factory.CreateJob({}, JobState{.stage = Stage::kRunning});
  const JobState running = job.state();
  test::Threads end_waiter(1, [&](uint32_t) {
    job.WaitForEnd(kNoDeadline);
    EXPECT_TRUE(job.has_ended());
  });
  test::Threads change_waiter(
      1, [&](uint32_t) { job.WaitForChange(running, kNoDeadline); });
  WAIT_UNTIL(job.state().has_end_sleeper && job.state().has_change_sleeper);
  job.Suspend();
  change_waiter.Join();
  EXPECT_TRUE(job.Wake());
  job.Unpin();
  EndJob(job);
}

}  // namespace
}  // namespace takeaway
