#include "core/executor/worker_lender.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <utility>

#include "tests/support/threads.h"
#include "tests/unit/support/job_queue_fixture.h"

namespace takeaway {
namespace {

// The test's own thread is the worker's primary thread.
struct LenderFixture : JobQueueFixture {
  using SpareBody = std::function<void(ExecutorThread&, Assignment&)>;

  explicit LenderFixture(uint32_t max_spare_count)
      : spares(options, max_spare_count) {
    thread.worker = nullptr;
    lender.Attach(thread);
  }
  ~LenderFixture() {
    lender.Close();
    spares.WaitUntilNone(kNoDeadline);
  }

  bool is_release_requested() const {
    return workers[0].is_release_requested.Load(kRelaxed);
  }

  const ThreadOptions options;
  SpareThreads spares;
  SpareBody spare_body;
  WorkerLender lender{workers, scheduler, spares,
                      [this](uint32_t /*worker_index*/, Assignment assignment) {
                        ExecutorThread spare =
                            CreateThread(ExecutorThread::Role::kSpare);
                        lender.Attach(spare);
                        spare_body(spare, assignment);
                      }};
};

TEST(WorkerLender, ABlockedThreadHoldsATokenAndRegainsAFreeWorker) {
  LenderFixture fixture(/*max_spare_count=*/0);
  EXPECT_EQ(fixture.lender.EnsureActiveThread(0), LendResult::kOk);
  fixture.lender.Block(fixture.thread);
  EXPECT_EQ(fixture.thread.worker, nullptr);
  EXPECT_TRUE(fixture.thread.token);
  EXPECT_EQ(fixture.lender.EnsureActiveThread(0), LendResult::kAtLimit);
  fixture.lender.Unblock(fixture.thread);
  EXPECT_EQ(fixture.thread.worker, fixture.workers.data());
  EXPECT_FALSE(fixture.is_release_requested());
}

TEST(WorkerLender, AnAssignmentStaysWithTheCallerIfThereIsNoThread) {
  LenderFixture fixture(/*max_spare_count=*/0);
  Job& job = fixture.CreateJob();
  Assignment assignment = {.claimed_job = &job};
  fixture.lender.Block(fixture.thread);
  EXPECT_EQ(fixture.lender.Assign(0, assignment), LendResult::kAtLimit);
  EXPECT_EQ(assignment.claimed_job, &job);
}

TEST(WorkerLender, TheWaiterResumesAtOnceAndTheWorkerReturnsAfterBothJobs) {
  test::Counter is_spare_running;
  test::Counter may_finish;
  LenderFixture fixture(/*max_spare_count=*/1);
  Job& job = fixture.CreateJob();
  fixture.spare_body = [&](ExecutorThread& spare, Assignment& assignment) {
    EXPECT_EQ(spare.worker, fixture.workers.data());
    EXPECT_EQ(std::exchange(assignment.claimed_job, nullptr), &job);
    is_spare_running.Increment();
    may_finish.WaitForCount();
    EXPECT_FALSE(fixture.lender.WaitUntilActive(spare, assignment));
  };
  fixture.lender.Block(fixture.thread);
  Assignment assignment = {.claimed_job = &job};
  ASSERT_EQ(fixture.lender.Assign(0, assignment), LendResult::kOk);
  is_spare_running.WaitForCount();
  EXPECT_FALSE(fixture.is_release_requested());

  fixture.lender.Unblock(fixture.thread);
  EXPECT_EQ(fixture.thread.worker, nullptr);
  EXPECT_TRUE(fixture.is_release_requested());

  // Whichever thread finishes first, the primary gets the worker.
  may_finish.Increment();
  EXPECT_TRUE(fixture.lender.WaitUntilActive(fixture.thread, assignment));
  EXPECT_EQ(fixture.thread.worker, fixture.workers.data());
  EXPECT_FALSE(fixture.is_release_requested());
}

}  // namespace
}  // namespace takeaway
