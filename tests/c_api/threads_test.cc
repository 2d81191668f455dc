// Library threads: names, hooks, stacks, OS priority and how many there are.
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <string>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

TEST_P(AnyWorkers, HooksSurroundEachThreadsTasksOnThatThread) {
  thread_local bool started = false;
  std::vector<int> stops(workers());
  Queue queue(ApplyParams(
      {.execute = [](tq_worker_t*, Task) { EXPECT_TRUE(started); },
       .on_start =
           [](uint32_t index) {
             EXPECT_EQ(GetThreadName(), "takeaway-" + std::to_string(index));
             EXPECT_FALSE(std::exchange(started, true));
           },
       .on_stop =
           [&](uint32_t index) {
             EXPECT_TRUE(std::exchange(started, false));
             ++stops.at(index);
           }}));
  EXPECT_OK(queue.Submit(MakeTasks(1000)));
  EXPECT_OK(tq_queue_start(queue));
  queue.DrainAndJoin();
  EXPECT_TRUE(stops == std::vector<int>(workers(), 1));
}

TEST_P(AnyWorkers, AnExecutorsHooksRunOnceOnEachThread) {
  std::vector<int> calls(workers());
  const auto hook = [](uint32_t index, void* user) {
    EXPECT_EQ(GetThreadName(), "executor-" + std::to_string(index));
    ++static_cast<std::vector<int>*>(user)->at(index);
  };
  Executor(
      {.threads = workers(), .user = &calls, .on_start = hook, .on_stop = hook})
      .DrainAndJoin();
  EXPECT_TRUE(calls == std::vector<int>(workers(), 2));
}

TEST(Threads, ANameIsCopiedAndTruncatedToKeepItsIndex) {
  std::string name = "{}%s-a-very-long-name";
  std::vector<std::string> names(11);
  Queue queue(
      {.workers = 11, .name = name.c_str(), .on_start = [&](uint32_t index) {
         names[index] = GetThreadName();
       }});
  name.assign(name.size(), 'x');
  EXPECT_OK(tq_queue_start(queue));
  queue.DrainAndJoin();
  EXPECT_EQ(names[9], "{}%s-a-very-l-9");
  EXPECT_EQ(names[10], "{}%s-a-very--10");
}

// Sorting a backlog and throwing must both fit in the smallest stack.
TEST_P(SingleWorker, AnyStackSizeIsRoundedUp) {
  for (const size_t size : {1, 4097, 100'001, (32 << 20) + 1}) {
    Queue queue(ApplyParams(
        {.stack_size = size,
         .execute =
             [](tq_worker_t*, Task task) {
               if (task.id == 0) throw task;
             },
         .on_start =
             [&](uint32_t) { EXPECT_GE(GetThreadStack().size(), size); }}));
    EXPECT_OK(queue.Submit(MakeTasks(20'000)));
    EXPECT_OK(tq_queue_start(queue));
    EXPECT_STATUS(tq_queue_wait_idle(queue, TQ_FOREVER), TQ_FAILED);
    Executor executor({.threads = 1, .stack_size = size});
    EXPECT_OK(executor
                  .Spawn({.run =
                              [&](tq_job_t*) {
                                return GetThreadStack().size() >= size
                                           ? TQ_OK
                                           : TQ_FAILED;
                              }})
                  .Wait());
  }
}

TEST(Threads, TheDefaultCountFollowsAffinity) {
  RunInParallel(1, [](uint32_t) {
    cpu_set_t cpus;
    ASSERT_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    const uint32_t workers = tq_queue_workers(Queue({.workers = 0}));
    EXPECT_GE(workers, 1U);
    EXPECT_LE(workers, static_cast<uint32_t>(CPU_COUNT(&cpus)));

    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    ASSERT_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
    EXPECT_EQ(tq_queue_workers(Queue({.workers = 0})), 1U);
    EXPECT_EQ(tq_executor_threads(Executor({})), 1U);
  });
}

// The nice value of an executor's thread, which its start hook must share.
int GetExecutorNice(uint32_t flags, uint32_t nice) {
  int in_hook = 0;
  int in_job = 0;
  Executor executor({.threads = 1,
                     .flags = flags,
                     .nice = nice,
                     .user = &in_hook,
                     .on_start = [](uint32_t, void* user) {
                       *static_cast<int*>(user) = GetThreadNice();
                     }});
  EXPECT_OK(executor
                .Spawn({.run =
                            [&](tq_job_t*) {
                              in_job = GetThreadNice();
                              return TQ_OK;
                            }})
                .Wait());
  EXPECT_EQ(in_hook, in_job);
  return in_job;
}

TEST(Threads, AnExecutorLowersItsOwnPriorityAndNotTheCallers) {
  RunInParallel(1, [](uint32_t) {
    for (const int creator : {GetThreadNice(), std::max(GetThreadNice(), 15)}) {
      ASSERT_EQ(setpriority(PRIO_PROCESS, gettid(), creator), 0);
      EXPECT_EQ(GetExecutorNice(0, 0), std::min(creator + 10, 19));
      EXPECT_EQ(GetExecutorNice(0, 3), std::min(creator + 3, 19));
      EXPECT_EQ(GetExecutorNice(TQ_KEEP_NICE, 0), creator);
      EXPECT_EQ(GetThreadNice(), creator);
    }
  });
}

// The timed wait and the cancel each need a spare thread. The cancel comes from
// the real-time thread.
TEST(Threads, AnExecutorDoesNotInheritARealTimePolicy) {
  for (const int policy : {SCHED_FIFO, SCHED_RR}) {
    RunInParallel(1, [policy](uint32_t) {
      const sched_param parameters = {.sched_priority = 1};
      const int error =
          pthread_setschedparam(pthread_self(), policy, &parameters);
      if (error == EPERM) GTEST_SKIP() << "needs CAP_SYS_NICE or RLIMIT_RTPRIO";
      ASSERT_EQ(error, 0);
      const int expected_nice = std::min(GetThreadNice() + 10, 19);
      const auto check_priority = [&](auto) {
        EXPECT_EQ(sched_getscheduler(0), SCHED_OTHER);
        EXPECT_EQ(GetThreadNice(), expected_nice);
        return TQ_OK;
      };
      Counter release;
      Executor waiting({.threads = 1});
      const Job parent = waiting.Spawn({.run = [&](tq_job_t* self) {
        check_priority(self);
        return waiting.Spawn({.run = check_priority}).Wait(kLongTimeout);
      }});
      EXPECT_OK(parent.Wait());

      Executor busy({.threads = 1});
      busy.BlockAllThreads(release);
      const Job cancelled = busy.Spawn({.done = check_priority});
      tq_job_cancel(cancelled);
      EXPECT_STATUS(cancelled.Wait(), TQ_CANCELLED);
      release.Increment();
      EXPECT_EQ(sched_getscheduler(0), policy);
    });
  }
}

}  // namespace
}  // namespace takeaway::test
