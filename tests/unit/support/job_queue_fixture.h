// A JobQueue on a scheduler with one worker, which the test's own thread owns.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_JOB_QUEUE_FIXTURE_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_JOB_QUEUE_FIXTURE_H_

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <utility>

#include "core/executor/job_queue.h"
#include "tests/support/watchdog.h"
#include "tests/unit/support/job_factory.h"

namespace takeaway {

struct JobQueueFixture : JobFactory {
  explicit JobQueueFixture(size_t capacity = 0)
      : queue(scheduler, workers, capacity) {
    workers[0].worker = scheduler.AttachWorker(0).value();
    thread.worker = workers.data();
    queue.inbox().Open();
    scheduler.Shutdown(Phase::kDraining);
  }
  ~JobQueueFixture() { Drain(); }

  Status TakeRef(JobRef& ref) {
    const test::WaitScope scope("the worker to find a job or to close");
    return workers[0].worker->Next(ref.task());
  }

  // Claims the job that the worker would run next. One must be queued.
  Job* ClaimNextJob() {
    for (JobRef ref; TakeRef(ref) == Status::kOk;) {
      const bool is_claimed = queue.TryClaim(thread, ref);
      ref.job().Release();
      if (is_claimed) return &ref.job();
    }
    return nullptr;
  }

  // Releases every JobRef and token, and expects the scheduler to close.
  void Drain() {
    queue.inbox().Close();
    scheduler.ReleaseToken(std::move(thread.token));
    JobRef ref;
    while (TakeRef(ref) == Status::kOk) ref.job().Release();
    EXPECT_TRUE(scheduler.is_closed());
  }

  std::array<ExecutorWorker, 1> workers;
  JobQueue queue;
  Scheduler scheduler{
      {.format = executor().scheduler().config().format, .work_source = &queue},
      /*cpu_count=*/1};
  ExecutorThread thread = CreateThread();
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_JOB_QUEUE_FIXTURE_H_
