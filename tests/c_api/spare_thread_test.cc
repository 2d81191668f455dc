// Spare threads: their number, attributes, hooks and lifetime.
#include <pthread.h>

#include <array>
#include <atomic>
#include <csignal>
#include <optional>
#include <thread>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

// Counts an executor's hook calls, and checks that they pair up on each thread.
class HookRecorder {
 public:
  // The index that on_start was given, until on_stop.
  static inline thread_local std::optional<uint32_t> thread_index;

  tq_executor_config_t AddHooks(tq_executor_config_t config) {
    config.user = this;
    config.on_start = [](uint32_t index, void* user) {
      EXPECT_FALSE(std::exchange(thread_index, index).has_value());
      static_cast<HookRecorder*>(user)->starts.Increment();
    };
    config.on_stop = [](uint32_t index, void* user) {
      EXPECT_TRUE(std::exchange(thread_index, std::nullopt) == index);
      static_cast<HookRecorder*>(user)->stops.Increment();
    };
    return config;
  }

  Counter starts;
  Counter stops;
};

enum class SpareTrigger : uint8_t { kTimedWait, kCancel };

// Calls `function` on a spare thread of a one-thread executor. The thread that
// needs the spare is the executor's for kTimedWait, and the caller for kCancel.
void CallOnSpareThread(Executor& executor, SpareTrigger trigger,
                       const std::function<void()>& function) {
  std::thread::id occupied_thread;
  const auto call_function = [&](auto) {
    EXPECT_TRUE(std::this_thread::get_id() != occupied_thread);
    function();
    return TQ_OK;
  };
  Counter barrier;
  const Job occupant = executor.Spawn({.run = [&](tq_job_t*) {
    occupied_thread = std::this_thread::get_id();
    if (trigger == SpareTrigger::kTimedWait) {
      EXPECT_OK(executor.Spawn({.run = call_function}).Wait(kLongTimeout));
    } else {
      barrier.ArriveAndWait(2);
      barrier.ArriveAndWait(2);
    }
    return TQ_OK;
  }});
  if (trigger == SpareTrigger::kCancel) {
    barrier.ArriveAndWait(2);
    const Job cancelled = executor.Spawn({.done = call_function});
    tq_job_cancel(cancelled);
    EXPECT_STATUS(cancelled.Wait(), TQ_CANCELLED);
    barrier.ArriveAndWait(2);
  }
  EXPECT_OK(occupant.Wait());
}

TEST(SpareThreads, HaveTheExecutorsNamePriorityStackSizeAndHooks) {
  constexpr size_t kStackSize = 20 << 20;
  const int expected_nice = std::min(GetThreadNice() + 3, 19);
  for (const SpareTrigger trigger :
       {SpareTrigger::kTimedWait, SpareTrigger::kCancel}) {
    HookRecorder hooks;
    Executor executor(hooks.AddHooks(
        {.threads = 1, .nice = 3, .name = "heavy", .stack_size = kStackSize}));
    CallOnSpareThread(executor, trigger, [&] {
      EXPECT_TRUE(GetThreadName().starts_with("heavy-")) << GetThreadName();
      EXPECT_EQ(GetThreadNice(), expected_nice);
      EXPECT_GE(GetThreadStack().size(), kStackSize);
      EXPECT_TRUE(HookRecorder::thread_index == 0U);
      EXPECT_INVALID(tq_executor_join(executor, TQ_FOREVER));
      EXPECT_INVALID(tq_executor_destroy(executor));
    });
    executor.DrainAndJoin();
    EXPECT_GE(hooks.starts.value(), 2U);
    EXPECT_EQ(hooks.stops.value(), hooks.starts.value());
  }
}

// The canceller has another signal mask than the executor's creator had.
TEST(SpareThreads, HaveTheSignalMaskOfTheExecutorsThreads) {
  RunInParallel(1, [](uint32_t) {
    Executor executor({.threads = 1, .flags = TQ_KEEP_SIGNALS});
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &mask, nullptr);
    CallOnSpareThread(executor, SpareTrigger::kCancel, [&] {
      pthread_sigmask(SIG_BLOCK, nullptr, &mask);
      EXPECT_EQ(sigismember(&mask, SIGUSR1), 0);
    });
  });
}

// Each thread waits in turn while the others are blocked.
TEST(SpareThreads, StartWithTheIndexOfTheThreadThatTheyReplace) {
  constexpr uint32_t kThreadCount = 3;
  for (uint32_t waiter_index = 0; waiter_index < kThreadCount; ++waiter_index) {
    HookRecorder hooks;
    Counter barrier;
    Executor executor(hooks.AddHooks({.threads = kThreadCount}));
    const JobSpec child = {.run = [&](tq_job_t*) {
      EXPECT_TRUE(HookRecorder::thread_index == waiter_index);
      return TQ_OK;
    }};
    for (uint32_t index = 0; index < kThreadCount; ++index) {
      executor.Spawn({.run = [&](tq_job_t*) {
        barrier.ArriveAndWait(kThreadCount);
        if (HookRecorder::thread_index == waiter_index) {
          EXPECT_OK(executor.Spawn(child).Wait(kLongTimeout));
        }
        barrier.ArriveAndWait(kThreadCount);
        return TQ_OK;
      }});
    }
    executor.DrainAndJoin();
    EXPECT_EQ(executor.GetStats().ended, kThreadCount + 1);
  }
}

// With room for one spare, the second is possible only if the first made room.
TEST(SpareThreads, ExitWhenIdleAndAreCreatedAgain) {
  HookRecorder hooks;
  Executor executor(hooks.AddHooks({.threads = 1, .max_threads = 2}));
  const int64_t thread_count = CountThreads();
  uint64_t spare_count = 0;
  for (const SpareTrigger trigger :
       {SpareTrigger::kTimedWait, SpareTrigger::kCancel,
        SpareTrigger::kTimedWait}) {
    CallOnSpareThread(executor, trigger, [] {});
    hooks.stops.WaitForCount(++spare_count);
    WAIT_UNTIL(CountThreads() <= thread_count);
    EXPECT_EQ(hooks.starts.value(), 1 + spare_count);
    EXPECT_EQ(hooks.stops.value(), spare_count);
  }
}

TEST(SpareThreads, MaxThreadsBoundsTheThreadCount) {
  constexpr uint32_t kThreadCount = 2;
  for (const uint32_t max_threads : {kThreadCount, kThreadCount + 3, 0U}) {
    const uint32_t limit = max_threads != 0 ? max_threads : kThreadCount + 256;
    HookRecorder hooks;
    Counter waiting;
    Executor executor(
        hooks.AddHooks({.threads = kThreadCount, .max_threads = max_threads}));
    const int64_t other_thread_count = CountThreads() - kThreadCount;
    const Job awaited = executor.SpawnParked(TQ_OK);
    for (uint32_t index = 0; index < limit + 10; ++index) {
      executor.Spawn({.run = [&](tq_job_t*) {
        waiting.Increment();
        return EXPECT_OK(awaited.Wait());
      }});
    }
    WAIT_UNTIL(waiting.value() >= limit);
    WaitUntilOtherThreadsSleep();
    EXPECT_EQ(waiting.value(), limit);
    EXPECT_LE(CountThreads() - other_thread_count, limit);
    EXPECT_EQ(tq_executor_threads(executor), kThreadCount);
    tq_job_wake(awaited);
    executor.DrainAndJoin();
    EXPECT_EQ(waiting.value(), limit + 10);
    EXPECT_EQ(hooks.stops.value(), hooks.starts.value());
  }
}

// The waiter resumes while the spare thread is inside a job, and then blocks.
TEST(SpareThreads, StartNoFurtherJobOnceTheWaitHasEnded) {
  Counter started;
  Counter release_waiter;
  Counter release_spare;
  Executor executor({.threads = 1});
  const Job awaited = executor.SpawnParked(TQ_OK);
  executor.Spawn({.run = [&](tq_job_t*) {
    EXPECT_OK(awaited.Wait());
    started.Increment();
    release_waiter.WaitForCount();
    return TQ_OK;
  }});
  const Job on_spare = executor.Spawn({.run = [&](tq_job_t*) {
    started.Increment();
    release_spare.WaitForCount();
    return TQ_OK;
  }});
  const Job queued = executor.Spawn({});
  started.WaitForCount(1);
  tq_job_wake(awaited);
  started.WaitForCount(2);
  release_spare.Increment();
  EXPECT_OK(on_spare.Wait());
  WaitUntilOtherThreadsSleep();
  EXPECT_STATUS(queued.Wait(0), TQ_TIMED_OUT);
  release_waiter.Increment();
  EXPECT_OK(queued.Wait());
}

TEST_P(AnyWorkers, CancelledJobsEndWhileEveryThreadIsBusy) {
  Counter release;
  Executor executor({.threads = workers()});
  std::vector<Job> jobs;
  jobs.push_back(executor.SpawnParked());
  jobs.push_back(executor.SpawnParked());
  executor.BlockAllThreads(release);
  tq_job_wake(jobs[1]);
  const Job uncancelled = executor.Spawn({.priority = 1});
  while (jobs.size() < 100) jobs.push_back(executor.Spawn({}));
  for (const Job& job : jobs) tq_job_cancel(job);
  for (const Job& job : jobs) EXPECT_STATUS(job.Wait(), TQ_CANCELLED);
  WaitUntilOtherThreadsSleep();
  EXPECT_STATUS(uncancelled.Wait(0), TQ_TIMED_OUT);
  const tq_executor_stats_t stats = executor.GetStats();
  EXPECT_EQ(stats.cancelled, jobs.size());
  EXPECT_EQ(stats.queued, 1U);
  EXPECT_EQ(stats.parked, 0U);
  release.Increment();
  EXPECT_OK(uncancelled.Wait());
}

// The cancel starts the reaper, which takes the only spare thread.
TEST(SpareThreads, ATimedWaitAfterACancelTimesOutAtTheThreadLimit) {
  Executor executor({.threads = 1, .max_threads = 2});
  const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
    tq_job_cancel(executor.Spawn({}));
    const Job child = executor.Spawn({.run = RunUntilCancelled});
    EXPECT_STATUS(child.Wait(100 * kMillisecond), TQ_TIMED_OUT);
    tq_job_cancel(child);
    return TQ_OK;
  }});
  EXPECT_OK(parent.Wait());
}

// The parent waits for one child, which parks at every run. The others block.
TEST(SpareThreads, DoNotMultiplyWhileTheAwaitedJobParksRepeatedly) {
  Counter run_count;
  Counter blocked_count;
  Counter release;
  Executor executor({.threads = 1});
  Job awaited;
  executor.Spawn({.run = [&](tq_job_t*) {
    awaited = executor.Spawn({.run = [&](tq_job_t*) {
      run_count.Increment();
      return release.value() == 0 ? TQ_PENDING : TQ_OK;
    }});
    for (int index = 0; index < 20; ++index) {
      executor.Spawn({.run = [&](tq_job_t*) {
        blocked_count.Increment();
        release.WaitForCount();
        return TQ_OK;
      }});
    }
    return awaited.Wait();
  }});
  for (uint64_t round = 1; round <= 10; ++round) {
    run_count.WaitForCount(round);
    WaitUntilOtherThreadsSleep();
    EXPECT_LE(blocked_count.value(), 1U);
    tq_job_wake(awaited);
  }
  release.Increment();
  tq_job_wake(awaited);
  executor.DrainAndJoin();
}

TEST(SpareThreads, DoNotMultiplyWhileAJobPollsParkedJobs) {
  Counter blocked_count;
  Counter release;
  Executor executor({.threads = 1});
  const std::array parked_jobs = {executor.SpawnParked(),
                                  executor.SpawnParked()};
  const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
    for (int index = 0; index < 20; ++index) {
      executor.Spawn({.run = [&](tq_job_t*) {
        blocked_count.Increment();
        release.WaitForCount();
        return TQ_OK;
      }});
    }
    for (size_t round = 0; round < 20; ++round) {
      EXPECT_STATUS(parked_jobs[round % 2].Wait(kMillisecond), TQ_TIMED_OUT);
    }
    return TQ_OK;
  }});
  EXPECT_OK(parent.Wait());
  // The parent's own thread may have started one since.
  EXPECT_LE(blocked_count.value(), 2U);
  release.Increment();
}

// The waiter's other children are slow until the urgent job has run.
TEST(SpareThreads, RunAnUrgentJobBeforeTheWaitersOtherChildrenHaveEnded) {
  Counter started;
  Executor executor({.threads = 1});
  std::atomic<uint64_t> slow_run_count = 0;
  std::atomic<bool> has_urgent_job_run = false;
  constexpr uint64_t kSlowJobCount = 4000;
  const Job parked = executor.SpawnParked(TQ_OK);
  executor.Spawn({.run = [&](tq_job_t*) {
    for (uint64_t index = 0; index < kSlowJobCount; ++index) {
      executor.Spawn({.run = [&](tq_job_t*) {
        started.Increment();
        if (has_urgent_job_run) return TQ_OK;
        ++slow_run_count;
        Sleep(kMillisecond);
        return TQ_OK;
      }});
    }
    return parked.Wait();
  }});
  started.WaitForCount();
  EXPECT_OK(executor.Spawn({.priority = 1}).Wait());
  has_urgent_job_run = true;
  EXPECT_LT(slow_run_count, kSlowJobCount / 2);
  tq_job_wake(parked);
  executor.DrainAndJoin();
}

// A cancel that finds the thread idle must not rely on it: the thread may start
// a long job first.
TEST(SpareThreads, EndAJobThatIsCancelledAsTheLastThreadBecomesBusy) {
  Executor executor({.threads = 1});
  for (int round = 0; round < 200; ++round) {
    const Job parked = executor.SpawnParked();
    const Job occupant = executor.Spawn({.run = RunUntilCancelled});
    tq_job_cancel(parked);
    EXPECT_STATUS(parked.Wait(), TQ_CANCELLED);
    tq_job_cancel(occupant);
    EXPECT_STATUS(occupant.Wait(), TQ_CANCELLED);
  }
}

}  // namespace
}  // namespace takeaway::test
