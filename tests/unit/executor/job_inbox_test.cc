#include "core/executor/job_inbox.h"

#include <gtest/gtest.h>

#include "tests/unit/support/job_queue_fixture.h"

namespace takeaway {
namespace {

Job& PushNewJob(JobQueueFixture& fixture) {
  Job& job = fixture.CreateJob({}, JobState{.is_in_inbox = 1});
  EXPECT_TRUE(fixture.queue.inbox().TryPush(AddReference(job)));
  return job;
}

TEST(JobInbox, DeliversItsJobsOldestFirstAlsoAfterItIsClosed) {
  JobQueueFixture fixture;
  JobInbox& inbox = fixture.queue.inbox();
  EXPECT_EQ(inbox.GetReadyTime(), kNoDeadline);
  Job& first = PushNewJob(fixture);
  Job& second = PushNewJob(fixture);
  EXPECT_NE(inbox.GetReadyTime(), kNoDeadline);
  inbox.Close();
  EXPECT_FALSE(inbox.TryPush(fixture.CreateJob()));
  EXPECT_EQ(fixture.ClaimNextJob(), &first);
  EXPECT_EQ(fixture.ClaimNextJob(), &second);
  EXPECT_FALSE(second.state().is_in_inbox);
  EXPECT_FALSE(inbox.HasWork());
}

TEST(JobInbox, DeliversAJobInTheEpochInWhichItWasLastQueued) {
  JobQueueFixture fixture;
  Job& job = PushNewJob(fixture);
  ASSERT_TRUE(job.TryClaim());
  job.Unclaim();
  EXPECT_FALSE(job.MarkInInbox());
  fixture.queue.inbox().Close();
  EXPECT_EQ(fixture.ClaimNextJob(), &job);
}

TEST(JobInbox, PushWithTokenKeepsTheSchedulerOpenAfterTheClose) {
  JobQueueFixture fixture;
  Job& parent = PushNewJob(fixture);
  fixture.queue.inbox().Close();
  ASSERT_EQ(fixture.ClaimNextJob(), &parent);
  Job& child = fixture.CreateJob({}, JobState{.is_in_inbox = 1});
  fixture.queue.inbox().PushWithToken(AddReference(child));
  fixture.workers[0].worker->Pause();
  EXPECT_FALSE(fixture.scheduler.is_closed());
  EXPECT_EQ(fixture.ClaimNextJob(), &child);
}

TEST(JobInbox, RemoveStaleReleasesEndedJobsAndKeepsTheOrderOfTheRest) {
  JobQueueFixture fixture;
  Job& first = PushNewJob(fixture);
  Job& ended = PushNewJob(fixture);
  Job& last = PushNewJob(fixture);
  EndJob(ended);
  EXPECT_EQ(fixture.queue.inbox().RemoveStale(), 2U);
  EXPECT_TRUE(fixture.ReleaseJob(ended));
  EXPECT_EQ(fixture.ClaimNextJob(), &first);
  EXPECT_EQ(fixture.ClaimNextJob(), &last);
}

}  // namespace
}  // namespace takeaway
