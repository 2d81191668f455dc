#include "core/executor/job_queue.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <vector>

#include "tests/unit/support/job_queue_fixture.h"

namespace takeaway {
namespace {

Job& ScheduleNewJob(JobQueueFixture& fixture, int64_t priority,
                    JobState state = JobState()) {
  Job& job = fixture.CreateJob({.priority = priority}, state);
  fixture.queue.Schedule(&fixture.thread, AddReference(job), /*epoch=*/0);
  return job;
}

// Every job yields at each run. Returns the number of runs at each priority.
std::map<int64_t, uint32_t> RunYieldingJobs(JobQueueFixture& fixture,
                                            uint32_t run_count) {
  std::map<int64_t, uint32_t> run_counts;
  for (; run_count > 0; --run_count) {
    Job& job = *fixture.ClaimNextJob();
    ++run_counts[job.spec().priority];
    job.Wake();
    const uint32_t epoch = job.Suspend().epoch;
    fixture.queue.ScheduleYielded(fixture.thread, AddReference(job), epoch);
  }
  return run_counts;
}

TEST(JobQueue, OneWorkerRunsTheGreatestPriorityThenTheOldestFromAnyThread) {
  JobQueueFixture fixture;
  Job& first = ScheduleNewJob(fixture, 0);
  Job& from_outside = fixture.CreateJob();
  fixture.queue.Schedule(nullptr, AddReference(from_outside), /*epoch=*/0);
  Job& last = ScheduleNewJob(fixture, 0);
  Job& urgent = ScheduleNewJob(fixture, 1);
  for (const Job* expected : {&urgent, &first, &from_outside, &last})
    EXPECT_EQ(fixture.ClaimNextJob(), expected);
}

TEST(JobQueue, AYieldingJobGetsNinetyPercentOfTheRunsButNotAll) {
  JobQueueFixture fixture;
  ScheduleNewJob(fixture, 100);
  for (int index = 0; index < 20; ++index) ScheduleNewJob(fixture, 0);
  std::map<int64_t, uint32_t> run_counts = RunYieldingJobs(fixture, 1000);
  EXPECT_GE(run_counts[100], 900U);
  EXPECT_GE(run_counts[0], 1000 / (2 * kYieldInterval));
}

TEST(JobQueue, YieldingJobsOfEqualPriorityDoNotStarveALowerOne) {
  JobQueueFixture fixture;
  for (const int64_t priority : {INT64_MAX, INT64_MAX, int64_t{0}})
    ScheduleNewJob(fixture, priority);
  EXPECT_GT(RunYieldingJobs(fixture, 4 * kYieldInterval)[0], 0U);
}

TEST(JobQueue, StaleRefsAreRemovedWithoutBeingHandedOut) {
  JobQueueFixture fixture;
  Job& live = ScheduleNewJob(fixture, 0);
  Job& awaited = ScheduleNewJob(fixture, 0);
  for (int64_t count = 1; count < kMinStaleCount; ++count) {
    ASSERT_TRUE(fixture.queue.TryClaimOutOfOrder(fixture.thread, awaited));
    fixture.queue.Schedule(&fixture.thread, AddReference(awaited),
                           awaited.Unclaim().epoch);
  }
  ASSERT_TRUE(fixture.queue.TryClaimOutOfOrder(fixture.thread, awaited));
  EXPECT_TRUE(fixture.ReleaseJob(awaited));
  EXPECT_EQ(fixture.ClaimNextJob(), &live);
}

TEST(JobQueue, CapacityIsReleasedByAClaimAndMayBeExceededOnRequest) {
  JobQueueFixture fixture(/*capacity=*/1);
  for (const bool may_exceed : {false, true}) {
    ASSERT_TRUE(fixture.queue.TryReserveCapacity(may_exceed));
    ScheduleNewJob(fixture, 0, JobState{.holds_capacity = 1});
  }
  for (int index = 0; index < 2; ++index) {
    EXPECT_FALSE(fixture.queue.TryReserveCapacity(/*may_exceed=*/false));
    fixture.ClaimNextJob();
  }
  EXPECT_TRUE(fixture.queue.TryReserveCapacity(/*may_exceed=*/false));
}

TEST(JobQueue, ACancelledJobFreesItsCapacityOnceAndIsClaimedFirst) {
  JobQueueFixture fixture(/*capacity=*/1);
  JobQueue& queue = fixture.queue;
  Job& urgent = ScheduleNewJob(fixture, 1);
  ASSERT_TRUE(queue.TryReserveCapacity(/*may_exceed=*/false));
  Job& cancelled = ScheduleNewJob(fixture, 0, JobState{.holds_capacity = 1});
  EXPECT_TRUE(queue.AddCancelled(nullptr, cancelled,
                                 cancelled.Cancel().value_or(JobState())));
  cancelled.Unpin();
  EXPECT_TRUE(queue.TryReserveCapacity(/*may_exceed=*/false));

  JobRef ref;
  EXPECT_EQ(fixture.TakeRef(ref), Status::kPending);
  std::vector<Job*> claimed;
  queue.ClaimCancelledJobs(fixture.thread,
                           [&](Job& job) { claimed.push_back(&job); });
  EXPECT_EQ(claimed, std::vector{&cancelled});
  EXPECT_FALSE(queue.TryReserveCapacity(/*may_exceed=*/false));
  EXPECT_EQ(fixture.ClaimNextJob(), &urgent);
}

TEST(JobQueue, StatisticsSumTheWorkersMetricsAndTheSharedOnes) {
  JobQueueFixture fixture;
  JobMetrics& owned = fixture.queue.GetMetrics(&fixture.thread);
  JobMetrics& shared = fixture.queue.GetMetrics(nullptr);
  shared.Add(JobMetric::kSpawned, 5);
  shared.Add(JobMetric::kParked, -1);
  EXPECT_EQ(fixture.queue.GetStats().parked, 0U);
  owned.Add(JobMetric::kParked, 2);
  owned.Add(JobMetric::kEnded);
  EXPECT_EQ(fixture.queue.GetStats().parked, 1U);
  EXPECT_EQ(fixture.queue.GetStats().queued, 3U);
}

}  // namespace
}  // namespace takeaway
