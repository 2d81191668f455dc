// The library and its host process: signals and fork.
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

bool IsBlocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, signal) == 1;
}

// Blocks a signal on this thread for a scope.
class ScopedSignalBlock {
 public:
  explicit ScopedSignalBlock(int signal) {
    sigemptyset(&set_);
    sigaddset(&set_, signal);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
  }
  ~ScopedSignalBlock() { pthread_sigmask(SIG_UNBLOCK, &set_, nullptr); }

  int WaitForSignal() {
    int signal = 0;
    sigwait(&set_, &signal);
    return signal;
  }

 private:
  sigset_t set_;
};

TEST_P(AnyWorkers, ASignalThatTheHostBlocksLaterReachesItsSigwait) {
  const Queue queue(ApplyParams({}));
  const Executor executor({.threads = workers()});
  EXPECT_OK(tq_queue_start(queue));
  EXPECT_FALSE(IsBlocked(SIGTERM));
  ScopedSignalBlock blocked(SIGTERM);
  ASSERT_EQ(kill(getpid(), SIGTERM), 0);
  WaitUntilOtherThreadsSleep();  // Any thread that could take it has had the
                                 // chance.
  EXPECT_EQ(blocked.WaitForSignal(), SIGTERM);
}

TEST(Signals, LibraryThreadsBlockOnlyAsynchronousOnesUnlessToldToKeepTheMask) {
  const ScopedSignalBlock blocked(SIGUSR2);
  for (const uint32_t flags : {0U, uint32_t{TQ_KEEP_SIGNALS}}) {
    const auto check = [&](auto) {
      for (const int signal :
           {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
        EXPECT_FALSE(IsBlocked(signal)) << signal;
      }
      for (const int signal : {SIGTERM, SIGINT, SIGCHLD, SIGUSR1, SIGRTMIN}) {
        EXPECT_EQ(IsBlocked(signal), flags == 0) << signal;
      }
      EXPECT_TRUE(IsBlocked(SIGUSR2));
      return TQ_OK;
    };
    Queue queue({.flags = flags, .on_start = check});
    EXPECT_OK(tq_queue_start(queue));
    queue.DrainAndJoin();
    EXPECT_OK(
        Executor({.threads = 1, .flags = flags}).Spawn({.run = check}).Wait());
  }
}

TEST(Signals, TheLibraryInstallsNoHandler) {
  const auto handlers = [] {
    std::array<struct sigaction, 32> actions{};
    std::array<void (*)(int), 32> result{};
    for (int signal = 1; signal < std::ssize(actions); ++signal) {
      sigaction(signal, nullptr, &actions[signal]);
      result[signal] = actions[signal].sa_handler;
    }
    return result;
  };
  const auto before = handlers();
  const Queue queue({.workers = 2});
  EXPECT_OK(tq_queue_run(queue));
  const Executor executor({.threads = 2});
  EXPECT_TRUE(handlers() == before);
}

// Signals arrive far more often than the timeout, so a wait that started afresh
// after each would never end.
TEST(Signals, NeitherShortenNorStretchATimedWait) {
  constexpr uint64_t kTimeout = 30 * kMillisecond;
  struct sigaction action = {};
  struct sigaction previous = {};
  action.sa_handler = [](int) {};
  ASSERT_EQ(sigaction(SIGUSR1, &action, &previous), 0);
  std::atomic<bool> finished = false;
  Threads interrupter(1, [&, waiter = pthread_self()](uint32_t) {
    WAIT_UNTIL(finished || pthread_kill(waiter, SIGUSR1) != 0);
  });

  Queue empty({});
  Queue full({.capacity = 1});
  Executor executor({.threads = 1});
  tq_worker_t* worker = empty.CreateWorker(0);
  const Job job = executor.SpawnParked();
  Task task = {};
  size_t count = 0;
  while (full.Submit(task, 0) == TQ_OK) {
  }
  const std::vector<std::pair<tq_status_t, std::function<tq_status_t()>>>
      waits = {
          {TQ_FULL, [&] { return full.Submit(task, kTimeout); }},
          {TQ_TIMED_OUT, [&] { return tq_queue_wait_idle(full, kTimeout); }},
          {TQ_TIMED_OUT, [&] { return tq_queue_join(full, kTimeout); }},
          {TQ_TIMED_OUT,
           [&] { return tq_worker_take(worker, &task, 1, &count, kTimeout); }},
          {TQ_TIMED_OUT, [&] { return tq_job_wait(job, kTimeout); }},
          {TQ_TIMED_OUT, [&] { return tq_executor_join(executor, kTimeout); }}};
  for (const auto& [expected, wait] : waits) {
    const uint64_t start = GetMonotonicTime();
    EXPECT_STATUS(wait(), expected);
    EXPECT_GE(GetMonotonicTime() - start, kTimeout);
  }
  finished = true;
  interrupter.Join();
  sigaction(SIGUSR1, &previous, nullptr);
}

// Neither ThreadSanitizer nor qemu can start a thread in the child of a
// threaded process.
constexpr uint32_t kWorkersInChild = TAKEAWAY_THREADS_AFTER_FORK ? 4 : 1;

TEST(Fork, TheChildIsRefusedOldHandlesAndMayMakeNewOnes) {
  Queue started({.workers = 4});
  Queue polled({});
  Executor executor({.threads = 2});
  tq_completions_t* completions = nullptr;
  EXPECT_OK(tq_completions_create(&completions, nullptr));
  EXPECT_OK(executor.Spawn({.completions = completions}).Wait());
  const Job job = executor.SpawnParked();
  EXPECT_OK(tq_queue_start(started));
  tq_enqueuer_t* enqueuer = started.CreateEnqueuer();
  tq_worker_t* worker = polled.CreateWorker(0);
  Task task = {};
  // Work in progress, so that the fast paths are the ones that check.
  EXPECT_OK(started.Enqueue(enqueuer, {&task, 1}));
  EXPECT_OK(polled.PushMany(worker, MakeTasks(1001)));
  EXPECT_OK(polled.Next(worker, task));
  WaitUntilOtherThreadsSleep();

  RunInForkedChild([&] {
    EXPECT_INVALID(started.Submit(task), "fork");
    EXPECT_INVALID(started.Enqueue(enqueuer, {&task, 1}), "fork");
    EXPECT_INVALID(tq_queue_wait_idle(started, TQ_FOREVER), "fork");
    EXPECT_INVALID(tq_queue_shutdown(started, TQ_DRAIN), "fork");
    EXPECT_INVALID(tq_queue_join(started, TQ_FOREVER), "fork");
    EXPECT_INVALID(tq_queue_destroy(started), "fork");
    EXPECT_INVALID(polled.Push(worker, task), "fork");
    EXPECT_INVALID(polled.PushMany(worker, {&task, 1}), "fork");
    EXPECT_INVALID(polled.Next(worker, task), "fork");
    EXPECT_INVALID(polled.Poll(worker, task), "fork");
    EXPECT_INVALID(executor.TrySpawn({}), "fork");
    EXPECT_INVALID(job.Wait(), "fork");
    EXPECT_INVALID(tq_executor_destroy(executor), "fork");
    EXPECT_EQ(tq_completions_dispatch(completions, 1), 0U);
    EXPECT_INVALID(tq_completions_destroy(completions), "fork");
    tq_job_cancel(job);
    tq_enqueuer_destroy(enqueuer);
    tq_worker_destroy(worker);

    // Each child is force-stolen from the worker of its blocked parent.
    Counter barrier;
    Queue fresh({.workers = kWorkersInChild,
                 .execute = [&](tq_worker_t* self, Task parent) {
                   fresh.PushChildren(self, parent, kWorkersInChild);
                   barrier.ArriveAndWait(kWorkersInChild);
                 }});
    EXPECT_OK(fresh.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_run(fresh));
  });

  EXPECT_TRUE(IsReadable(tq_completions_fd(completions)));
  EXPECT_OK(tq_completions_destroy(completions));
  EXPECT_EQ(polled.PollAll(worker).size(), 1000U);
  EXPECT_OK(started.Submit(task));
  started.DrainAndJoin();
}

// The child process's only thread is inside a job of the inherited executor.
TEST(Fork, AWaitInTheChildDoesNotRunTheParentProcessJobs) {
  if (!TAKEAWAY_THREADS_AFTER_FORK) GTEST_SKIP() << "no threads after fork";
  bool has_queued_job_run = false;
  Executor inherited({.threads = 1});
  const Job forking_job = inherited.Spawn({.run = [&](tq_job_t*) {
    inherited.Spawn({.run = [&](tq_job_t*) {
      has_queued_job_run = true;
      return TQ_OK;
    }});
    RunInForkedChild([&] {
      Executor fresh({.threads = 1});
      EXPECT_STATUS(fresh.SpawnParked().Wait(20 * kMillisecond), TQ_TIMED_OUT);
      EXPECT_FALSE(has_queued_job_run);
    });
    return TQ_OK;
  }});
  EXPECT_OK(forking_job.Wait());
  inherited.DrainAndJoin();
  EXPECT_TRUE(has_queued_job_run);
}

}  // namespace
}  // namespace takeaway::test
