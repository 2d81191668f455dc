#include "core/executor/suspended_jobs.h"

#include <gtest/gtest.h>

#include <vector>

#include "tests/unit/support/job_queue_fixture.h"

namespace takeaway {
namespace {

TEST(SuspendedJobs, ListsItsJobsAndKeepsTheSchedulerOpenUntilTheLastIsRemoved) {
  JobQueueFixture fixture;
  SuspendedJobs suspended;
  Job& first = fixture.CreateJob();
  Job& second = fixture.CreateJob();
  suspended.Add(first, fixture.scheduler);
  suspended.Add(second, fixture.scheduler);
  suspended.Remove(first, fixture.scheduler);
  EXPECT_TRUE(fixture.ReleaseJob(first));
  std::vector<Job*> visited;
  suspended.ForEach([&](Job& job) { visited.push_back(&job); });
  EXPECT_EQ(visited, std::vector{&second});

  // The poll releases the inbox's token, and the worker's own.
  fixture.queue.inbox().Close();
  JobRef ref;
  size_t count = 0;
  EXPECT_EQ(fixture.workers[0].worker->Take(ref.task(), 1, count, 0ns),
            Status::kPending);
  EXPECT_FALSE(fixture.scheduler.is_closed());
  suspended.Remove(second, fixture.scheduler);
  EXPECT_TRUE(fixture.scheduler.is_closed());
}

}  // namespace
}  // namespace takeaway
