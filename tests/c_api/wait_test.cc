// tq_job_wait inside a job: nesting, timeouts, locks and the waiter's stack.
#include <alloca.h>

#include <array>
#include <mutex>
#include <thread>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/wait_chains.h"

namespace takeaway::test {
namespace {

// A wait may run its job inline with the first, and not with the second.
constexpr std::array<uint64_t, 2> kNonExpiringTimeouts = {TQ_FOREVER,
                                                          kLongTimeout};
constexpr size_t kWaiterStackSize = 1 << 20;

int Fibonacci(Executor& executor, int n) {
  if (n < 2) return n;
  int first = 0;
  const Job job = executor.Spawn({.run = [&](tq_job_t*) {
    first = Fibonacci(executor, n - 1);
    return TQ_OK;
  }});
  const int second = Fibonacci(executor, n - 2);
  EXPECT_OK(job.Wait());
  return first + second;
}

TEST_P(AnyWorkers, NestedWaitsFinish) {
  Executor executor({.threads = workers()});
  EXPECT_EQ(Fibonacci(executor, 18), 2584);
}

TEST(Wait, OutlastsTheAwaitedJobsParking) {
  for (const bool cancel : {false, true}) {
    Executor executor({.threads = 1});
    Counter runs;
    Job child;
    const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
      child = executor.Spawn({.run = [&](tq_job_t*) {
        return runs.Increment() == 0 ? TQ_PENDING : TQ_OK;
      }});
      return child.Wait();
    }});
    runs.WaitForCount();
    WaitUntilOtherThreadsSleep();
    (cancel ? tq_job_cancel : tq_job_wake)(child);
    EXPECT_STATUS(parent.Wait(), cancel ? TQ_CANCELLED : TQ_OK);
  }
}

TEST(Wait, ADiscardReleasesAJobThatWaitsForAParkedOne) {
  Executor executor({.threads = 1});
  const Job parked = executor.SpawnParked();
  Counter waiting;
  const Job waiter = executor.Spawn({.run = [&](tq_job_t*) {
    waiting.Increment();
    return parked.Wait();
  }});
  waiting.WaitForCount();
  WaitUntilOtherThreadsSleep();
  executor.Destroy();
  EXPECT_STATUS(waiter.Wait(), TQ_CANCELLED);
}

// Each chain needs several stacks. scale_test.cc has longer ones.
TEST(Wait, AChainDeeperThanTheStackFinishes) {
  for (const uint32_t threads : {1, 4}) {
    Executor executor({.threads = threads, .stack_size = kWaiterStackSize});
    RunWaitChain(executor, 10'000, ChainStart::kNewest);
    RunWaitChain(executor, 1000, ChainStart::kOldest);
    RunNestedParents(executor, 10'000);
  }
}

// Spawns a child and waits for it. Returns whether it ran on this thread.
bool IsChildRunInline(Executor& executor, uint64_t timeout) {
  std::thread::id child_thread;
  const Job child = executor.Spawn({.run = [&](tq_job_t*) {
    child_thread = std::this_thread::get_id();
    return TQ_OK;
  }});
  EXPECT_OK(child.Wait(timeout));
  return child_thread == std::this_thread::get_id();
}

TEST(Wait, RunsTheAwaitedJobInlineUnlessItIsTimedAndASpareThreadIsAvailable) {
  for (const size_t max_threads : {1, 2}) {
    Executor executor({.threads = 1, .max_threads = max_threads});
    const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
      EXPECT_TRUE(IsChildRunInline(executor, TQ_FOREVER));
      EXPECT_EQ(IsChildRunInline(executor, kLongTimeout), max_threads == 1);
      return TQ_OK;
    }});
    EXPECT_OK(parent.Wait());
  }
}

// Calls `function` with 64 KiB of this thread's stack left.
[[gnu::noinline]] void CallNearStackLimit(
    const std::function<void()>& function) {
  const auto* frame = static_cast<const std::byte*>(__builtin_frame_address(0));
  auto* padding = static_cast<volatile char*>(
      alloca(frame - GetThreadStack().data() - (64 << 10)));
  padding[0] = 0;
  function();
  padding[0] = 1;  // Prevents a tail call.
}

// With no spare thread, the wait blocks until the second thread is released.
TEST(Wait, NearTheStackLimitLeavesTheAwaitedJobToAnotherThread) {
  for (const size_t max_threads : {2, 3}) {
    for (const uint64_t timeout : kNonExpiringTimeouts) {
      Counter barrier;
      Counter release;
      Executor executor({.threads = 2,
                         .stack_size = kWaiterStackSize,
                         .max_threads = max_threads});
      executor.Spawn({.run = [&](tq_job_t*) {
        barrier.ArriveAndWait(3);
        release.WaitForCount();
        return TQ_OK;
      }});
      const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
        barrier.ArriveAndWait(3);
        CallNearStackLimit(
            [&] { EXPECT_FALSE(IsChildRunInline(executor, timeout)); });
        return TQ_OK;
      }});
      barrier.ArriveAndWait(3);
      if (max_threads == 2) {
        WaitUntilOtherThreadsSleep();
        EXPECT_STATUS(parent.Wait(0), TQ_TIMED_OUT);
        release.Increment();
      }
      EXPECT_OK(parent.Wait());
      release.Increment();
    }
  }
}

// Expects a timed wait for `child` to time out, then cancels the child.
void ExpectTimeoutThenCancel(const Job& child) {
  constexpr uint64_t kTimeout = 5 * kMillisecond;
  const uint64_t start = GetMonotonicTime();
  EXPECT_STATUS(child.Wait(kTimeout), TQ_TIMED_OUT);
  EXPECT_GE(GetMonotonicTime() - start, kTimeout);
  tq_job_cancel(child);
  EXPECT_STATUS(child.Wait(), TQ_CANCELLED);
}

// Every thread is a waiter. A wait that ran its child inline would never end.
TEST_P(AnyWorkers, AWaitForAChildThatRunsUntilCancelledTimesOut) {
  Counter barrier;
  Executor executor({.threads = workers()});
  for (uint32_t index = 0; index < workers(); ++index) {
    executor.Spawn({.run = [&](tq_job_t*) {
      barrier.ArriveAndWait(workers());
      ExpectTimeoutThenCancel(executor.Spawn({.run = RunUntilCancelled}));
      return TQ_OK;
    }});
  }
  executor.DrainAndJoin();
  EXPECT_EQ(executor.GetStats().cancelled, workers());
}

TEST(Wait, ForAChildThatParksOrYieldsTimesOutWithOrWithoutASpareThread) {
  for (const size_t max_threads : {1, 2}) {
    Executor executor({.threads = 1, .max_threads = max_threads});
    const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
      ExpectTimeoutThenCancel(
          executor.Spawn({.run = [](tq_job_t*) { return TQ_PENDING; }}));
      ExpectTimeoutThenCancel(executor.Spawn({.run = YieldJob}));
      return TQ_OK;
    }});
    EXPECT_OK(parent.Wait());
  }
}

// A job that `park_count` times spawns a leaf and parks until that wakes it.
JobSpec MakeJobWokenByLeaves(Executor& executor, int park_count) {
  return {.run = [&executor, park_count](tq_job_t* self) mutable {
    if (park_count-- == 0) return TQ_OK;
    EXPECT_OK(executor.TrySpawnWaker(self));
    return TQ_PENDING;
  }};
}

// There are more parents than threads allowed, all queued before any child.
TEST(Wait, AThousandParentsFinishWhenTheirChildrenParkUntilALeafWakesThem) {
  constexpr uint32_t kParentCount = 1000;
  for (const uint32_t threads : {1, 2, 8}) {
    Counter release;
    Executor executor({.threads = threads});
    executor.BlockAllThreads(release);
    for (uint32_t index = 0; index < kParentCount; ++index) {
      executor.Spawn({.run = [&](tq_job_t*) {
        return EXPECT_OK(
            executor.Spawn(MakeJobWokenByLeaves(executor, 1)).Wait());
      }});
    }
    release.Increment();
    executor.DrainAndJoin();
    EXPECT_EQ(executor.GetStats().ended, threads + 3 * kParentCount);
  }
}

constexpr uint32_t kLockingParentCount = 100;

// Runs parents that each call `body` under the same mutex. A parent that ran on
// a waiter's stack would deadlock, and one on a spare thread blocks that
// thread.
void RunLockingParents(Executor& executor, const std::function<void()>& body) {
  Counter release;
  std::mutex mutex;
  uint32_t finished_count = 0;
  executor.BlockAllThreads(release);
  for (uint32_t index = 0; index < kLockingParentCount; ++index) {
    executor.Spawn({.run = [&](tq_job_t*) {
      const WaitScope scope("the parents' mutex, or a wait under it");
      const std::lock_guard lock(mutex);
      body();
      ++finished_count;
      return TQ_OK;
    }});
  }
  release.Increment();
  executor.DrainAndJoin();
  EXPECT_EQ(finished_count, kLockingParentCount);
}

TEST(Wait, ParentsThatHoldOneLockFinishOnOneThread) {
  for (const size_t max_threads : {0, 1}) {
    for (const uint64_t timeout : kNonExpiringTimeouts) {
      Executor executor({.threads = 1, .max_threads = max_threads});
      RunLockingParents(executor, [&] {
        std::array<Job, 3> children;
        for (Job& child : children) child = executor.Spawn({});
        for (const Job& child : children) EXPECT_OK(child.Wait(timeout));
      });
    }
  }
}

// The second leaf is spawned when the first spare thread may be blocked.
TEST(Wait, ParentsThatHoldOneLockFinishWhenLeavesWakeTheirChildren) {
  for (const uint64_t timeout : kNonExpiringTimeouts) {
    Executor executor({.threads = 1});
    RunLockingParents(executor, [&] {
      EXPECT_OK(
          executor.Spawn(MakeJobWokenByLeaves(executor, 2)).Wait(timeout));
    });
  }
}

TEST(Wait, ParentsThatHoldOneLockFinishWhenAnotherThreadWakesTheirChildren) {
  for (const uint64_t timeout : kNonExpiringTimeouts) {
    std::array<Job, kLockingParentCount> children;
    Counter published;
    Executor executor({.threads = 1});
    const Threads waker(1, [&](uint32_t) {
      for (size_t index = 0; index < children.size(); ++index) {
        published.WaitForCount(index + 1);
        WAIT_UNTIL(executor.GetStats().parked == 1);
        tq_job_wake(children[index]);
      }
    });
    RunLockingParents(executor, [&] {
      const Job child =
          executor.Spawn({.run = [&, run_count = 0](tq_job_t* self) mutable {
            if (++run_count == 2) return TQ_OK;
            children[published.value()] = Job::Retain(self);
            published.Increment();
            return TQ_PENDING;
          }});
      EXPECT_OK(child.Wait(timeout));
    });
  }
}

TEST(Wait, EndsWhileTheSpareThreadIsBlockedByTheWaiter) {
  for (const uint64_t timeout : kNonExpiringTimeouts) {
    for (const bool cancel : {false, true}) {
      Counter spare_started;
      Counter wait_ended;
      Executor executor({.threads = 1});
      const Job awaited = executor.SpawnParked(TQ_OK);
      executor.Spawn({.run = [&](tq_job_t*) {
        EXPECT_STATUS(awaited.Wait(timeout), cancel ? TQ_CANCELLED : TQ_OK);
        wait_ended.Increment();
        return TQ_OK;
      }});
      executor.Spawn({.run = [&](tq_job_t*) {
        spare_started.Increment();
        wait_ended.WaitForCount();
        return TQ_OK;
      }});
      spare_started.WaitForCount();
      (cancel ? tq_job_cancel : tq_job_wake)(awaited);
      executor.DrainAndJoin();
    }
  }
}

// The awaited job occupies the second thread until the queued jobs have run.
TEST(Wait, QueuedJobsRunMeanwhileAndNotOnTheWaitersStack) {
  constexpr uint32_t kQueuedCount = 100;
  thread_local bool is_waiting = false;
  for (const uint64_t timeout : kNonExpiringTimeouts) {
    Counter barrier;
    Counter finished;
    Executor executor({.threads = 2});
    const Job awaited = executor.Spawn({.run = [&](tq_job_t*) {
      barrier.ArriveAndWait(2);
      finished.WaitForCount(kQueuedCount);
      return TQ_OK;
    }});
    const JobSpec unrelated = {.run = [&](tq_job_t*) {
      EXPECT_FALSE(is_waiting);
      finished.Increment();
      return TQ_OK;
    }};
    const Job waiter = executor.Spawn({.run = [&](tq_job_t*) {
      barrier.ArriveAndWait(2);
      // Half are in the waiter's local queue, and half come from outside.
      for (uint32_t index = 0; index < kQueuedCount / 2; ++index) {
        executor.Spawn(unrelated);
        RunInParallel(1, [&](uint32_t) { executor.Spawn(unrelated); });
      }
      is_waiting = true;
      EXPECT_OK(awaited.Wait(timeout));
      is_waiting = false;
      return TQ_OK;
    }});
    EXPECT_OK(waiter.Wait());
  }
}

TEST(Wait, WithNoSpareThreadBlocksAndRunsNoUnrelatedJob) {
  for (const uint64_t timeout : kNonExpiringTimeouts) {
    Counter waiting;
    Executor executor({.threads = 1, .max_threads = 1});
    const Job awaited = executor.SpawnParked(TQ_OK);
    const Job waiter = executor.Spawn({.run = [&](tq_job_t*) {
      waiting.Increment();
      return awaited.Wait(timeout);
    }});
    waiting.WaitForCount();
    const Job unrelated = executor.Spawn(
        {.run = [&](tq_job_t*) { return waiter.Wait(0); }, .priority = 1});
    WaitUntilOtherThreadsSleep();
    EXPECT_STATUS(unrelated.Wait(0), TQ_TIMED_OUT);
    tq_job_wake(awaited);
    EXPECT_OK(unrelated.Wait());
  }
}

TEST(Wait, AnAcyclicGraphAcrossTwoExecutorsFinishes) {
  Executor first({.threads = 1});
  Executor second({.threads = 1});
  const JobSpec middle = {
      .run = [&](tq_job_t*) { return first.Spawn({}).Wait(); }};
  const Job outer = first.Spawn(
      {.run = [&](tq_job_t*) { return second.Spawn(middle).Wait(); }});
  EXPECT_OK(outer.Wait());
}

}  // namespace
}  // namespace takeaway::test
