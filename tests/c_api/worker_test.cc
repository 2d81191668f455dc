// Workers on the caller's threads, blocking and polled.
#include <array>
#include <atomic>
#include <stdexcept>

#include "tests/c_api/fixtures.h"
#include "tests/support/expect.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

constexpr uint32_t kTreeSize = 4000;

TEST_P(AnyWorkersAndOrder, OwnThreadsFinishAOneShotQueueThroughAnyCall) {
  Queue queue(ApplyParams(
      {.flags = TQ_ONESHOT, .execute = [&](tq_worker_t* worker, Task task) {
         queue.PushChildren(worker, task, kTreeSize);
       }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  RunInParallel(workers(), [&](uint32_t index) {
    tq_worker_t* worker = queue.CreateWorker(index);
    EXPECT_EQ(tq_worker_index(worker), index);
    std::array<Task, 32> buffer;
    if (index % 3 == 0) {
      for (std::span<Task> output = buffer;
           queue.Take(worker, output, TQ_FOREVER) == TQ_OK; output = buffer) {
        for (const Task& task : output)
          queue.PushChildren(worker, task, kTreeSize);
      }
    } else if (index % 3 == 1) {
      while (queue.Next(worker, buffer[0]) == TQ_OK) {
        queue.PushChildren(worker, buffer[0], kTreeSize);
      }
    } else {
      EXPECT_OK(tq_worker_run(worker));
    }
    EXPECT_STATUS(queue.Next(worker, buffer[0]), TQ_CLOSED);
    tq_worker_destroy(worker);
  });
  EXPECT_EQ(queue.tracker().ran(), kTreeSize);
  EXPECT_OK(tq_queue_join(queue, 0));
}

TEST_P(AnyWorkersAndOrder, PolledWorkersSleepUntilWokenAndMissNothing) {
  std::vector<Counter> wakes(workers());
  Queue queue(
      ApplyParams({.wake = [&](uint32_t index) { wakes[index].Increment(); }}));
  Threads threads(workers(), [&](uint32_t index) {
    tq_worker_t* worker = queue.CreateWorker(index);
    for (tq_status_t status = TQ_OK; status != TQ_CLOSED;) {
      const uint64_t seen = wakes[index].value();
      Task task;
      status = queue.Poll(worker, task);
      if (status == TQ_OK) queue.PushChildren(worker, task, 63);
      if (status == TQ_PENDING) wakes[index].WaitForCount(seen + 1);
    }
  });
  for (uint32_t round = 1; round <= ScaleRounds(40); ++round) {
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
    EXPECT_EQ(queue.tracker().ran(), 63 * round);
  }
  queue.DrainAndJoin();
}

TEST_P(AnyWorkersAndOrder, OneThreadDrivesEveryWorker) {
  std::vector<bool> runnable(workers(), true);
  Queue queue(ApplyParams({.flags = TQ_ONESHOT, .wake = [&](uint32_t index) {
                             runnable[index] = true;
                           }}));
  std::vector<tq_worker_t*> handles;
  while (handles.size() < workers())
    handles.push_back(queue.CreateWorker(handles.size()));
  EXPECT_OK(queue.Push(handles[0], MakeTask(0)));
  std::vector<bool> closed(workers());
  while (std::count(runnable.begin(), runnable.end(), true) > 0) {
    for (uint32_t index = 0; index < workers(); ++index) {
      if (!runnable[index]) continue;
      runnable[index] = false;
      Task task;
      const tq_status_t status = queue.Poll(handles[index], task);
      closed[index] = status == TQ_CLOSED;
      if (status != TQ_OK) continue;
      runnable[index] = true;
      queue.PushChildren(handles[index], task, kTreeSize);
    }
  }
  EXPECT_EQ(queue.tracker().ran(), kTreeSize);
  EXPECT_TRUE(closed == std::vector<bool>(workers(), true));
}

TEST_P(SingleWorker, AWorkerMayChangeThreads) {
  Queue queue(ApplyParams({}));
  tq_worker_t* worker = queue.CreateWorker(0);
  EXPECT_OK(queue.Push(worker, MakeTask(0)));
  for (int step = 0; step < 50; ++step) {
    RunInParallel(1, [&](uint32_t) {
      Task task;
      EXPECT_OK(queue.Next(worker, task));
      queue.PushChildren(worker, task, 50);
    });
  }
  EXPECT_TRUE(queue.PollAll(worker).empty());
}

TEST(Worker, TakeTimesOutNoEarlierThanAsked) {
  Queue queue({});
  tq_worker_t* worker = queue.CreateWorker(0);
  Task task;
  std::span<Task> output(&task, 1);
  const uint64_t start = GetMonotonicTime();
  EXPECT_STATUS(queue.Take(worker, output, 5 * kMillisecond), TQ_TIMED_OUT);
  EXPECT_GE(GetMonotonicTime() - start, 5 * kMillisecond);
}

TEST(Worker, AHugeTimeoutDoesNotOverflow) {
  Queue queue({});
  tq_worker_t* worker = queue.CreateWorker(0);
  for (const uint64_t timeout : {TQ_FOREVER - 1, uint64_t{INT64_MAX}}) {
    const Threads producer(1, [&](uint32_t) {
      Sleep(5 * kMillisecond);
      EXPECT_OK(queue.Submit(MakeTask(0)));
    });
    std::array<Task, 8> buffer;
    std::span<Task> output = buffer;
    EXPECT_OK(queue.Take(worker, output, timeout));  // nor waits to fill
  }
}

TEST(Worker, RunReportsAThrowingTask) {
  Queue queue({.flags = TQ_ONESHOT, .execute = [](tq_worker_t*, Task) {
                 throw std::runtime_error("a task failed");
               }});
  EXPECT_OK(queue.Submit(MakeTasks(3)));
  EXPECT_STATUS(tq_worker_run(queue.CreateWorker(0)), TQ_FAILED);
  EXPECT_EQ(queue.tracker().ran(), 3U);
}

TEST_P(MultipleWorkers, AOneShotQueueWaitsForWorkersNotYetCreated) {
  Queue queue(ApplyParams({.flags = TQ_ONESHOT}));
  Task task;
  for (uint32_t index = 0; index + 1 < workers(); ++index) {
    EXPECT_STATUS(queue.Poll(queue.CreateWorker(index), task), TQ_PENDING);
  }
  tq_worker_t* last = queue.CreateWorker(workers() - 1);
  EXPECT_OK(queue.Push(last, MakeTask(0)));
  EXPECT_OK(queue.Next(last, task));
  EXPECT_STATUS(queue.Next(last, task), TQ_CLOSED);
}

// Polled workers on the test's own thread, with a record of who was woken.
class PolledWorkers {
 public:
  explicit PolledWorkers(QueueSpec spec)
      : woken_(spec.workers), queue_([&] {
          spec.wake = [this](uint32_t index) { woken_.at(index) = true; };
          return spec;
        }()) {
    while (handles_.size() < woken_.size()) {
      handles_.push_back(queue_.CreateWorker(handles_.size()));
    }
  }

  Queue& queue() { return queue_; }
  tq_worker_t* operator[](uint32_t index) const { return handles_[index]; }
  bool woken(uint32_t index) const { return woken_[index]; }

  void ExpectPendingFrom(uint32_t first) {
    for (uint32_t index = first; index < handles_.size(); ++index) {
      Task task;
      EXPECT_STATUS(queue_.Poll(handles_[index], task), TQ_PENDING);
      woken_[index] = false;
    }
  }

  // Polls workers from `first` on for as long as they are woken, as an async
  // runtime would. Returns how many tasks they took.
  size_t ServeWakesFrom(uint32_t first) {
    size_t taken = 0;
    for (;;) {
      const auto next = std::find(woken_.begin() + first, woken_.end(), true);
      if (next == woken_.end()) return taken;
      *next = false;
      taken += queue_.PollAll(handles_[next - woken_.begin()]).size();
    }
  }

 private:
  std::vector<bool> woken_;
  std::vector<tq_worker_t*> handles_;
  Queue queue_;
};

TEST_P(AnyWorkersAndOrder, APushToAPendingWorkerWakesOne) {
  PolledWorkers polled(ApplyParams({}));
  for (int round = 0; round < 3; ++round) {
    polled.ExpectPendingFrom(0);
    EXPECT_OK(polled.queue().Push(polled[0], MakeTask(0)));
    EXPECT_TRUE(polled.woken(0));
    EXPECT_EQ(polled.ServeWakesFrom(0), 1U);
  }
}

TEST_P(MultipleWorkers, PolledWorkersForceStealFromABusyWorker) {
  PolledWorkers polled(ApplyParams({}));
  Task task;
  EXPECT_OK(polled.queue().Push(polled[0], MakeTask(0)));
  EXPECT_OK(polled.queue().Poll(polled[0], task));
  for (const uint32_t children : {1, 10'000, 1}) {
    polled.ExpectPendingFrom(1);
    EXPECT_OK(polled.queue().PushMany(polled[0], MakeTasks(children)));
    EXPECT_EQ(polled.ServeWakesFrom(1), children);
  }
}

TEST_P(MultipleWorkers, APausedOrDestroyedWorkerForwardsItsTasksAndWakeUp) {
  for (const auto pause_or_destroy : {tq_worker_pause, tq_worker_destroy}) {
    PolledWorkers polled(ApplyParams({}));
    polled.ExpectPendingFrom(0);
    EXPECT_OK(polled.queue().Submit(MakeTask(0)));
    EXPECT_OK(polled.queue().PushMany(polled[0], MakeTasks(1000, 1)));
    pause_or_destroy(polled[0]);
    EXPECT_EQ(polled.ServeWakesFrom(1), 1001U);
  }
}

TEST_P(AnyWorkers, ClosingWakesEveryPendingWorker) {
  for (const uint32_t mode : {TQ_DRAIN, TQ_DISCARD}) {
    PolledWorkers polled(ApplyParams({}));
    polled.ExpectPendingFrom(0);
    EXPECT_OK(tq_queue_shutdown(polled.queue(), mode));
    for (uint32_t index = 0; index < workers(); ++index) {
      Task task;
      EXPECT_TRUE(polled.woken(index));
      EXPECT_STATUS(polled.queue().Poll(polled[index], task), TQ_CLOSED);
    }
  }
}

TEST_P(MultipleWorkers, BlockedWorkersTakeTheTasksOfAPausedOrDestroyedWorker) {
  for (const auto pause_or_destroy : {tq_worker_pause, tq_worker_destroy}) {
    Queue queue(ApplyParams({.flags = TQ_ONESHOT}));
    tq_worker_t* departing_worker = queue.CreateWorker(0);
    Threads other_threads(workers() - 1, [&](uint32_t index) {
      EXPECT_OK(tq_worker_run(queue.CreateWorker(index + 1)));
    });
    EXPECT_OK(queue.PushMany(departing_worker, MakeTasks(5000)));
    pause_or_destroy(departing_worker);
    other_threads.Join();
    EXPECT_EQ(queue.tracker().ran(), 5000U);
  }
}

TEST_P(SingleWorker, ADestroyedWorkersIndexAndTasksGoToItsSuccessor) {
  Queue queue(ApplyParams({}));
  tq_worker_t* first = queue.CreateWorker(0);
  EXPECT_OK(queue.PushMany(first, MakeTasks(1000)));
  tq_worker_destroy(first);
  EXPECT_EQ(queue.PollAll(queue.CreateWorker(0)).size(), 1000U);
}

TEST(Worker, ATaskIsRunningUntilItsWorkerAsksAgainOrPauses) {
  Queue queue({});
  tq_worker_t* worker = queue.CreateWorker(0);
  Task task;
  for (const bool pause : {false, true}) {
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(queue.Next(worker, task));
    EXPECT_STATUS(tq_queue_wait_idle(queue, 0), TQ_TIMED_OUT);
    if (pause) {
      tq_worker_pause(worker);
    } else {
      EXPECT_STATUS(queue.Poll(worker, task), TQ_PENDING);
    }
    EXPECT_OK(tq_queue_wait_idle(queue, 0));
  }
}

TEST_P(AnyWorkersAndOrder, WorkersAreCreatedAndDestroyedWhileTasksRun) {
  Queue queue(ApplyParams({}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  RunInParallel(workers(), [&](uint32_t index) {
    while (queue.tracker().ran() < kTreeSize) {
      tq_worker_t* worker = queue.CreateWorker(index);
      Task task;
      for (int step = 0; step < 50 && queue.Poll(worker, task) == TQ_OK;
           ++step) {
        queue.PushChildren(worker, task, kTreeSize);
        if (task.id % 16 == 0) tq_worker_pause(worker);
      }
      tq_worker_destroy(worker);
      std::this_thread::yield();
    }
  });
  EXPECT_OK(tq_queue_wait_idle(queue, 0));
}

}  // namespace
}  // namespace takeaway::test
