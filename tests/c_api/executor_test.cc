// The executor: results, order, capacity and shutdown.
#include "tests/support/executor.h"

#include <array>
#include <atomic>
#include <stdexcept>
#include <string>

#include "tests/c_api/fixtures.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

// `stage` is not atomic, so ThreadSanitizer checks the ordering.
TEST_P(AnyWorkers, EachJobRunsThenIsDoneThenIsReported) {
  Executor executor({.threads = workers()});
  EXPECT_EQ(tq_executor_threads(executor), workers());
  RunInParallel(3, [&](uint32_t) {
    std::vector<int> stages(1000);
    std::vector<Job> jobs;
    jobs.reserve(stages.size());
    for (int& stage : stages) {
      jobs.push_back(executor.Spawn({.run =
                                         [&](tq_job_t*) {
                                           EXPECT_EQ(stage++, 0);
                                           return TQ_OK;
                                         },
                                     .done =
                                         [&](tq_status_t result) {
                                           EXPECT_OK(result);
                                           EXPECT_EQ(stage++, 1);
                                         }}));
    }
    for (size_t i = 0; i < jobs.size(); ++i) {
      EXPECT_OK(jobs[i].Wait());
      EXPECT_EQ(stages[i], 2);
    }
  });
}

TEST_P(AnyWorkers, TheHandleIsSetBeforeTheJobRuns) {
  Executor executor({.threads = workers()});
  for (int round = 0; round < 300; ++round) {
    tq_job_t* handle = nullptr;
    EXPECT_OK(executor.TrySpawn({.run =
                                     [&](tq_job_t* job) {
                                       EXPECT_TRUE(tq_job_executor(job) ==
                                                   executor);
                                       return job == handle ? TQ_OK : TQ_FAILED;
                                     }},
                                &handle));
    EXPECT_OK(Job(handle).Wait());
  }
}

TEST_P(AnyWorkers, AFailingJobFailsAloneAndKeepsItsMessage) {
  const std::string long_message(1000, 'x');
  struct Failure {
    std::function<tq_status_t(tq_job_t*)> run;
    std::string message;  // a part of it; empty if there is none
  };
  const std::vector<Failure> failures = {
      {[](tq_job_t*) -> int { throw std::runtime_error("{} %s"); }, "{} %s"},
      {[](tq_job_t*) -> int { throw 7; }, "exception"},
      {[](tq_job_t* job) { return tq_job_fail(job, "no disk"); }, "no disk"},
      {[&](tq_job_t* job) { return tq_job_fail(job, long_message.c_str()); },
       long_message.substr(0, 255)},
      {[](tq_job_t* job) { return tq_job_fail(job, nullptr); }, ""},
      {[](tq_job_t*) { return TQ_FAILED; }, ""},
      {[](tq_job_t*) { return TQ_TIMED_OUT; }, "run returned"},
      {[](tq_job_t*) { return -1; }, "run returned"}};
  Executor executor({.threads = workers()});
  for (const Failure& failure : failures) {
    const Job job =
        executor.Spawn({.run = failure.run, .done = [](tq_status_t result) {
                          EXPECT_STATUS(result, TQ_FAILED);
                        }});
    EXPECT_STATUS(job.Wait(), TQ_FAILED);
    const std::string message = tq_job_message(job);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, failure.message, message);
    EXPECT_EQ(message.empty(), failure.message.empty()) << message;
    EXPECT_LE(message.size(), 255U);
  }
  const Job healthy = executor.Spawn({});
  EXPECT_OK(healthy.Wait());
  EXPECT_STREQ(tq_job_message(healthy), "");
  executor.DrainAndJoin();
}

TEST(Executor, AThrowingDoneFailsOnlyItsOwnJob) {
  Executor executor({.threads = 1});
  const Job job = executor.Spawn(
      {.done = [](tq_status_t) { throw std::runtime_error("done"); }});
  EXPECT_STATUS(job.Wait(), TQ_FAILED);
  EXPECT_EQ(executor.GetStats().failed, 1U);
  EXPECT_OK(executor.Spawn({}).Wait());
}

TEST(Executor, OneThreadRunsTheGreatestPriorityThenTheOldest) {
  constexpr std::array<int64_t, 6> kPriorities = {INT64_MIN, -1, 0,
                                                  1,         77, INT64_MAX};
  Counter release;
  std::vector<std::pair<int64_t, int>> order;
  Executor executor({.threads = 1});
  executor.BlockAllThreads(release);
  for (int age = 0; age > -5000; --age) {
    const int64_t priority = kPriorities[Hash(age) % kPriorities.size()];
    executor.Spawn({.run =
                        [&, priority, age](tq_job_t*) {
                          order.emplace_back(priority, age);
                          return TQ_OK;
                        },
                    .priority = priority});
  }
  release.Increment();
  executor.DrainAndJoin();
  EXPECT_EQ(order.size(), 5000U);
  EXPECT_TRUE(std::ranges::is_sorted(order, std::greater()));
}

TEST(Executor, AnUrgentJobOvertakesABatchInProgress) {
  Executor executor({.threads = 1});
  Counter release;
  int ran = 0;
  std::vector<int> ran_before_urgent;
  const JobSpec urgent = {.run =
                              [&](tq_job_t*) {
                                ran_before_urgent.push_back(ran);
                                return TQ_OK;
                              },
                          .priority = 1};
  executor.BlockAllThreads(release);
  Counter finished;
  for (int i = 0; i < 4000; ++i) {
    executor.Spawn({.run = [&](tq_job_t*) {
      if (++ran == 1000) executor.Spawn(urgent);
      if (ran == 2000)
        RunInParallel(1, [&](uint32_t) { executor.Spawn(urgent); });
      if (ran == 4000) finished.Increment();
      return TQ_OK;
    }});
  }
  release.Increment();
  finished.WaitForCount();
  executor.DrainAndJoin();
  EXPECT_EQ(ran_before_urgent, (std::vector{1000, 2000}));
}

TEST_P(AnyWorkers, AsManyJobsAsThreadsMeetAtABarrier) {
  Counter barrier;
  Executor executor({.threads = workers()});
  const JobSpec meet = {.run = [&](tq_job_t*) {
    barrier.ArriveAndWait(workers() + 1);
    return TQ_OK;
  }};
  for (uint32_t round = 0; round < ScaleRounds(100); ++round) {
    for (uint32_t i = 0; i < workers(); ++i) executor.Spawn(meet);
    barrier.ArriveAndWait(workers() + 1);
  }
}

TEST_P(AnyWorkers, CapacityCountsJobsNotYetStarted) {
  Counter release;
  Executor executor({.capacity = 10, .threads = workers()});
  const Job parked = executor.SpawnParked();
  executor.BlockAllThreads(release);
  std::vector<Job> jobs;
  while (jobs.size() < 10) jobs.push_back(executor.Spawn({}));
  EXPECT_STATUS(executor.TrySpawn({}), TQ_FULL);
  tq_job_wake(parked);  // A wake needs no capacity.
  tq_job_cancel(jobs[0]);
  release.Increment();
  for (const Job& job : jobs) {
    EXPECT_STATUS(job.Wait(), job == jobs[0] ? TQ_CANCELLED : TQ_OK);
  }
  for (int i = 0; i < 10; ++i) executor.Spawn({});
}

// Spawns until TQ_FULL, and expects `count` jobs to be accepted before that.
std::vector<Job> FillExecutor(Executor& executor, size_t count) {
  std::vector<Job> jobs;
  while (jobs.size() < count) jobs.push_back(executor.Spawn({}));
  EXPECT_STATUS(executor.TrySpawn({}), TQ_FULL);
  return jobs;
}

TEST_P(AnyWorkers, ACancelFreesTheCapacityOfAQueuedJobAtOnceAndOnlyOnce) {
  constexpr size_t kCapacity = 10;
  for (const size_t max_threads : {0U, workers()}) {
    Counter release;
    Executor executor({.capacity = kCapacity,
                       .threads = workers(),
                       .max_threads = max_threads});
    const Job parked = executor.SpawnParked();
    executor.BlockAllThreads(release);
    std::vector<Job> jobs = FillExecutor(executor, kCapacity);
    // A job that has started holds no capacity, even when it is queued again.
    tq_job_wake(parked);
    tq_job_cancel(parked);
    FillExecutor(executor, 0);
    for (int round = 0; round < 20; ++round) {
      for (const Job& job : jobs) {
        tq_job_cancel(job);
        tq_job_cancel(job);
      }
      jobs = FillExecutor(executor, kCapacity);
    }
    release.Increment();
    for (const Job& job : jobs) EXPECT_OK(job.Wait());

    Counter second_release;
    executor.BlockAllThreads(second_release);
    FillExecutor(executor, kCapacity);
    second_release.Increment();
    executor.DrainAndJoin();
  }
}

TEST_P(AnyWorkers, AJobsOwnSpawnsAreNeverRefusedButCountTowardsCapacity) {
  constexpr size_t kCapacity = 4;
  Counter release;
  Executor executor({.capacity = kCapacity, .threads = workers()});
  Executor other({.threads = 1});
  // Each thread's job blocks, so that no child starts.
  Counter started;
  Counter spawned;
  std::vector<Job> children;
  for (uint32_t index = 0; index < workers(); ++index) {
    executor.Spawn({.run = [&](tq_job_t*) {
      if (started.Increment() + 1 == workers()) {
        while (children.size() < 10 * kCapacity) {
          children.push_back(executor.Spawn({}));
        }
        spawned.Increment();
      }
      release.WaitForCount();
      return TQ_OK;
    }});
    started.WaitForCount(index + 1);
  }
  spawned.WaitForCount();
  FillExecutor(executor, 0);
  const Job foreign_job = other.Spawn({.run = [&](tq_job_t*) {
    FillExecutor(executor, 0);
    return TQ_OK;
  }});
  EXPECT_OK(foreign_job.Wait());
  for (size_t index = 1; index < children.size(); ++index) {
    tq_job_cancel(children[index]);
  }
  FillExecutor(executor, kCapacity - 1);
  release.Increment();
  executor.DrainAndJoin();
}

TEST_P(AnyWorkers, WaitTimesOutThenReportsToEveryWaiter) {
  Counter release;
  Executor executor({.threads = workers()});
  executor.BlockAllThreads(release);
  const Job job = executor.Spawn({});
  EXPECT_STATUS(tq_job_wait(job, 0), TQ_TIMED_OUT);
  const uint64_t start = GetMonotonicTime();
  EXPECT_STATUS(tq_job_wait(job, 2 * kMillisecond), TQ_TIMED_OUT);
  EXPECT_GE(GetMonotonicTime() - start, 2 * kMillisecond);
  const Threads waiters(4, [&](uint32_t) { EXPECT_OK(job.Wait()); });
  WaitUntilOtherThreadsSleep();
  release.Increment();
}

TEST(Executor, JobsStayOnTheirOwnExecutor) {
  Executor first({.threads = 1, .name = "first"});
  Executor second({.threads = 1, .name = "second"});
  const auto on = [](const char* name) {
    return JobSpec{.run = [name](tq_job_t*) {
      return GetThreadName() == name ? TQ_OK : TQ_FAILED;
    }};
  };
  EXPECT_OK(first
                .Spawn({.run =
                            [&](tq_job_t*) {
                              EXPECT_OK(second.Spawn(on("second-0")).Wait());
                              return first.Spawn(on("first-0")).Wait();
                            }})
                .Wait());
}

TEST_P(AnyWorkers, AJobCannotWaitForItselfOrItsExecutor) {
  Executor executor({.threads = workers()});
  tq_job_t* handle = nullptr;
  const auto expect_refusals = [&](auto) {
    EXPECT_INVALID(tq_job_wait(handle, TQ_FOREVER));
    EXPECT_INVALID(tq_job_wait(handle, kLongTimeout));
    EXPECT_INVALID(tq_executor_join(executor, TQ_FOREVER));
    EXPECT_INVALID(tq_executor_destroy(executor));
    return TQ_OK;
  };
  EXPECT_OK(executor.TrySpawn({.run = expect_refusals, .done = expect_refusals},
                              &handle));
  EXPECT_OK(Job(handle).Wait());
}

TEST_P(AnyWorkers, ADrainFinishesParkedJobsAndTheirChildren) {
  Executor executor({.threads = workers()});
  Counter runs;
  Job child;
  const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
    if (runs.Increment() == 0) return TQ_PENDING;
    child = executor.Spawn({});
    return TQ_OK;
  }});
  runs.WaitForCount();
  EXPECT_STATUS(tq_executor_join(executor, 0), TQ_TIMED_OUT);
  EXPECT_OK(tq_executor_shutdown(executor, TQ_DRAIN));
  EXPECT_STATUS(executor.TrySpawn({}), TQ_CLOSED);
  EXPECT_STATUS(tq_executor_join(executor, 5 * kMillisecond), TQ_TIMED_OUT);
  tq_job_wake(parent);
  EXPECT_OK(tq_executor_join(executor, TQ_FOREVER));
  EXPECT_OK(tq_job_wait(parent, 0));
  EXPECT_OK(tq_job_wait(child, 0));
}

TEST_P(AnyWorkers, ADiscardCancelsEveryJobAndHandlesOutliveTheExecutor) {
  Executor executor({.threads = workers()});
  std::vector<Job> jobs;
  jobs.push_back(executor.SpawnParked());
  Counter running;
  for (uint32_t i = 0; i < workers() + 100; ++i) {
    jobs.push_back(executor.Spawn({.run = [&](tq_job_t* job) {
      running.Increment();
      WAIT_UNTIL(tq_job_cancel_requested(job) != 0);
      EXPECT_STATUS(executor.TrySpawn({}), TQ_CLOSED);
      return TQ_PENDING;
    }}));
  }
  running.WaitForCount(workers());
  EXPECT_OK(tq_executor_shutdown(executor, TQ_DRAIN));
  executor.Destroy();
  EXPECT_EQ(running.value(), workers());
  for (const Job& job : jobs) {
    tq_job_wake(job);
    tq_job_cancel(job);
    EXPECT_STATUS(tq_job_wait(job, 0), TQ_CANCELLED);
    EXPECT_STREQ(tq_job_message(job), "");
  }
}

TEST_P(AnyWorkers, SpawnsRacingAShutdownAreRefusedOrDone) {
  for (uint32_t round = 0; round < ScaleRounds(60); ++round) {
    const uint32_t mode = round % 2;
    Executor executor({.threads = workers()});
    std::atomic<uint64_t> accepted = 0;
    Threads spawners(3, [&](uint32_t) {
      while (EXPECT_STATUS(executor.TrySpawn({}), TQ_OK, TQ_CLOSED) == TQ_OK) {
        if (accepted++ == 10 * round) {
          EXPECT_OK(tq_executor_shutdown(executor, mode));
        }
      }
    });
    EXPECT_OK(tq_executor_join(executor, TQ_FOREVER));
    const tq_executor_stats_t stats = executor.GetStats();
    spawners.Join();
    EXPECT_EQ(stats.ended, accepted.load());
    EXPECT_TRUE(mode == TQ_DISCARD || stats.cancelled == 0);
  }
}

}  // namespace
}  // namespace takeaway::test
