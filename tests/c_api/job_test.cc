// A job's lifecycle: parking, waking, cancelling and its handle.
#include <atomic>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

// With no spare thread, the cancelled jobs wait for the executor's own thread.
TEST(Job, AQueuedOrParkedJobIsCancelledWithoutRunningAheadOfOtherWork) {
  Counter release;
  Executor executor({.threads = 1, .max_threads = 1});
  const Job parked = executor.SpawnParked();
  executor.BlockAllThreads(release);
  const Job queued = executor.Spawn(
      {.run = [](tq_job_t*) { return TQ_FAILED; },
       .done = [](tq_status_t) { EXPECT_EQ(GetThreadName(), "executor-0"); },
       .priority = INT64_MIN});
  const Job other =
      executor.Spawn({.run =
                          [&](tq_job_t*) {
                            EXPECT_STATUS(tq_job_wait(queued, 0), TQ_CANCELLED);
                            EXPECT_STATUS(tq_job_wait(parked, 0), TQ_CANCELLED);
                            return TQ_OK;
                          },
                      .priority = INT64_MAX});
  for (const Job* job : {&queued, &parked, &queued}) tq_job_cancel(*job);
  release.Increment();
  EXPECT_OK(other.Wait());
}

TEST_P(AnyWorkers, ARunningJobSeesACancelAndKeepsItsResult) {
  Executor executor({.threads = workers()});
  for (const tq_status_t result :
       {TQ_OK, TQ_FAILED, TQ_CANCELLED, TQ_PENDING}) {
    Counter running;
    const Job job = executor.Spawn({.run = [&](tq_job_t* self) {
      EXPECT_EQ(tq_job_cancel_requested(self), 0);
      running.Increment();
      WAIT_UNTIL(tq_job_cancel_requested(self) != 0);
      return result;
    }});
    running.WaitForCount();
    tq_job_cancel(job);
    EXPECT_STATUS(job.Wait(), result == TQ_PENDING ? TQ_CANCELLED : result);
  }
}

TEST(Job, WakesCoalesceAndOneDuringARunCausesOneMore) {
  Counter runs;
  Counter release;
  Executor executor({.threads = 1});
  const Job job = executor.Spawn({.run = [&](tq_job_t* self) {
    if (runs.Increment() == 0) {
      for (int i = 0; i < 5; ++i) tq_job_wake(self);
    }
    return TQ_PENDING;
  }});
  runs.WaitForCount(2);
  executor.BlockAllThreads(release);
  EXPECT_EQ(runs.value(), 2U);
  for (int i = 0; i < 5; ++i) tq_job_wake(job);
  release.Increment();
  runs.WaitForCount(3);
  WaitUntilOtherThreadsSleep();
  EXPECT_EQ(runs.value(), 3U);
}

// Each waker waits until the job has observed a wake before it sends another.
// The relaxed store stands for any data that a waker leaves for the job.
TEST_P(AnyWorkers, NoWakeIsLostAndAJobNeverOverlapsItself) {
  constexpr uint32_t kWakes = 1000;
  struct Waker {
    std::atomic<uint64_t> sent = 0;
    Counter observed;
  };
  std::vector<Waker> wakers(3);
  bool inside = false;
  Executor executor({.threads = workers()});
  const Job job = executor.Spawn({.run = [&](tq_job_t*) {
    EXPECT_FALSE(std::exchange(inside, true));
    for (Waker& waker : wakers) {
      if (waker.sent.load(std::memory_order_relaxed) > waker.observed.value()) {
        waker.observed.Increment();
      }
    }
    inside = false;
    return TQ_PENDING;
  }});
  RunInParallel(wakers.size(), [&](uint32_t index) {
    for (uint32_t wake = 1; wake <= kWakes; ++wake) {
      wakers[index].sent.store(wake, std::memory_order_relaxed);
      tq_job_wake(job);
      wakers[index].observed.WaitForCount(wake);
    }
  });
}

TEST_P(AnyWorkers, JobsThatKeepWakingThemselvesStarveNoOther) {
  for (const int64_t priority : {0, 5}) {
    std::atomic<bool> other_ran = false;
    Executor executor({.threads = workers()});
    for (uint32_t i = 0; i < 2 * workers(); ++i) {
      executor.Spawn({.run =
                          [&](tq_job_t* self) {
                            tq_job_wake(self);
                            std::this_thread::yield();
                            return other_ran ? TQ_OK : TQ_PENDING;
                          },
                      .priority = priority});
    }
    executor.Spawn({.run = [&](tq_job_t*) {
      other_ran = true;
      return TQ_OK;
    }});
    executor.DrainAndJoin();
  }
}

TEST_P(AnyWorkers, CancelsAndWakesRaceEveryStageOfAJob) {
  Executor executor({.threads = workers()});
  std::vector<Job> jobs(3000);
  for (Job& job : jobs) {
    job = executor.Spawn({.run = [runs = 0](tq_job_t* self) mutable {
      if (++runs == 1) tq_job_wake(self);
      return runs < 3 ? TQ_PENDING : TQ_OK;
    }});
  }
  RunInParallel(3, [&](uint32_t index) {
    for (const Job& job : jobs) (index == 0 ? tq_job_cancel : tq_job_wake)(job);
  });
  for (const Job& job : jobs) EXPECT_STATUS(job.Wait(), TQ_OK, TQ_CANCELLED);
}

TEST_P(AnyWorkers, ReleasingAHandleDoesNotCancelAndRetainingKeepsIt) {
  Counter release;
  Executor executor({.threads = workers()});
  executor.BlockAllThreads(release);
  Job kept;
  executor.Spawn({.run = [&](tq_job_t* self) {
    kept = Job::Retain(self);
    return tq_job_fail(self, "kept");
  }});
  release.Increment();
  executor.DrainAndJoin();
  executor.Destroy();
  EXPECT_STATUS(kept.Wait(), TQ_FAILED);
  EXPECT_STREQ(tq_job_message(kept), "kept");
}

// The waker or canceller may still be inside its call.
TEST_P(AnyWorkers, AnExecutorMayBeDestroyedAsSoonAsAJobIsReported) {
  for (uint32_t round = 0; round < ScaleRounds(200); ++round) {
    Executor executor({.threads = workers()});
    Counter runs;
    const Job job = executor.Spawn({.run = [&](tq_job_t*) {
      return runs.Increment() == 0 ? TQ_PENDING : TQ_OK;
    }});
    runs.WaitForCount();
    const Threads other(1, [&](uint32_t) {
      (round % 2 == 0 ? tq_job_wake : tq_job_cancel)(job);
    });
    // A handle outlives its executor, so its calls may also race the destroy.
    if (round % 4 < 2) {
      EXPECT_STATUS(job.Wait(), round % 2 == 0 ? TQ_OK : TQ_CANCELLED);
    }
    executor.Destroy();
    EXPECT_STATUS(tq_job_wait(job, 0), round % 2 == 0 ? TQ_OK : TQ_CANCELLED,
                  round % 4 == 0 ? TQ_OK : TQ_CANCELLED);
  }
}

}  // namespace
}  // namespace takeaway::test
