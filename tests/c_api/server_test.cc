// A started queue: outside producers, wait_idle and back-pressure.
#include <atomic>
#include <stdexcept>

#include "tests/c_api/fixtures.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

// Producer 0 submits, 1 enqueues to any worker, and 2 enqueues to worker 0.
constexpr uint32_t kProducerCount = 3;

class Producer {
 public:
  Producer(Queue& queue, uint32_t index)
      : queue_(queue),
        enqueuer_(index == 0
                      ? nullptr
                      : queue.CreateEnqueuer(index == 1 ? TQ_ANY_WORKER : 0)) {}
  ~Producer() { tq_enqueuer_destroy(enqueuer_); }

  tq_status_t Send(Tasks tasks, uint64_t timeout = TQ_FOREVER) {
    return enqueuer_ == nullptr ? queue_.Submit(tasks, timeout)
                                : queue_.Enqueue(enqueuer_, tasks, timeout);
  }

 private:
  Queue& queue_;
  tq_enqueuer_t* enqueuer_;
};

TEST_P(AnyWorkersAndOrder, TasksFromConcurrentProducersEachRunOnce) {
  for (const size_t capacity : {0, 100}) {
    Queue queue(ApplyParams({.capacity = capacity}));
    EXPECT_OK(tq_queue_start(queue));
    RunInParallel(kProducerCount, [&](uint32_t index) {
      Producer producer(queue, index);
      for (uint32_t call = 0; call < 500; ++call) {
        const uint32_t count = call % 10 == 0 ? 1 + call % 100 : 1;
        EXPECT_OK(producer.Send(MakeTasks(count, index << 20 | call << 8)));
      }
    });
    EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
    EXPECT_EQ(queue.tracker().ran(), queue.tracker().accepted());
  }
}

TEST_P(AnyWorkersAndOrder, EveryProducerWakesASleepingPool) {
  Counter finished;
  Queue queue(ApplyParams(
      {.execute = [&](tq_worker_t*, Task) { finished.Increment(); }}));
  EXPECT_OK(tq_queue_start(queue));
  for (uint32_t index = 0; index < kProducerCount; ++index) {
    Producer producer(queue, index);
    WaitUntilOtherThreadsSleep();
    for (uint32_t id = 0; id < 100; ++id) {
      const uint64_t target = finished.value() + 1;
      EXPECT_OK(producer.Send(MakeTasks(1, id)));
      finished.WaitForCount(target);
    }
  }
}

// The producer stops in mid-stream, and no later call flushes its enqueuer.
TEST_P(AnyWorkersAndOrder, TheEndOfAStreamIsNeverLeftInItsEnqueuer) {
  Queue queue(ApplyParams({}));
  tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
  EXPECT_OK(tq_queue_start(queue));
  uint32_t sent = 0;
  for (uint32_t burst = 0; burst < ScaleRounds(40); ++burst) {
    for (const Task& task : MakeTasks(1 + Hash(burst) % 500, sent)) {
      EXPECT_OK(queue.Enqueue(enqueuer, {&task, 1}));
      ++sent;
    }
    if (burst % 2 == 0) {
      WAIT_UNTIL(queue.tracker().ran() >= sent);
    } else {
      EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
    }
    ASSERT_EQ(queue.tracker().ran(), sent);
  }
}

TEST_P(AnyWorkersAndOrder, WaitIdleCoversATaskJustSent) {
  uint32_t finished = 0;  // ordered by the library alone
  Queue queue(
      ApplyParams({.execute = [&](tq_worker_t*, Task) { ++finished; }}));
  EXPECT_OK(tq_queue_start(queue));
  for (uint32_t round = 0; round < 100; ++round) {
    EXPECT_OK(
        Producer(queue, round % kProducerCount).Send(MakeTasks(1, round)));
    EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
    ASSERT_EQ(finished, round + 1);
  }
}

TEST_P(AnyWorkers, WaitIdleReportsToEveryWaiter) {
  Counter release;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t*, Task) {
    release.WaitForCount();
    throw std::runtime_error("a task failed");
  }}));
  EXPECT_OK(tq_queue_start(queue));
  EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_STATUS(tq_queue_wait_idle(queue, 0), TQ_TIMED_OUT);
  EXPECT_STATUS(tq_queue_wait_idle(queue, kMillisecond), TQ_TIMED_OUT);
  Threads waiters(4, [&](uint32_t) {
    EXPECT_STATUS(tq_queue_wait_idle(queue, TQ_FOREVER), TQ_FAILED);
  });
  WaitUntilOtherThreadsSleep();
  release.Increment();
  waiters.Join();
  EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
  queue.DrainAndJoin();  // The failure has been reported.
}

TEST_P(AnyWorkers, AnEnqueuerHoldsAOneShotQueueOpen) {
  Queue queue(ApplyParams({.flags = TQ_ONESHOT}));
  tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
  EXPECT_OK(tq_queue_start(queue));
  WaitUntilOtherThreadsSleep();
  EXPECT_STATUS(tq_queue_join(queue, kMillisecond), TQ_TIMED_OUT);
  EXPECT_OK(queue.Enqueue(enqueuer, MakeTasks(1000)));
  tq_enqueuer_destroy(enqueuer);
  EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
  EXPECT_EQ(queue.tracker().ran(), 1000U);
  EXPECT_STATUS(tq_queue_wait_idle(queue, 0), TQ_CLOSED);
}

TEST_P(AnyWorkers, DestroyingTheLastEnqueuerClosesAnIdleOneShotQueue) {
  Queue queue(ApplyParams({.flags = TQ_ONESHOT}));
  tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
  EXPECT_OK(tq_queue_start(queue));
  WaitUntilOtherThreadsSleep();
  tq_enqueuer_destroy(enqueuer);
  EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
}

TEST(Enqueuer, KeepsItsTasksInOrderWhenOldestRunsFirst) {
  Queue queue({.order = Order::kOldest});
  tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
  for (uint32_t id = 0; id < 50'000; id += 5) {
    EXPECT_OK(queue.Enqueue(enqueuer, MakeTasks(5, id)));
  }
  const std::vector<Task> tasks = queue.PollAll(queue.CreateWorker(0));
  EXPECT_EQ(tasks.size(), 50'000U);
  EXPECT_TRUE(std::ranges::is_sorted(tasks, {}, &Task::id));
}

constexpr uint32_t kCapacity = 100;

// Sends single tasks to a queue that nothing empties, until it is full.
void FillQueue(Producer& producer) {
  uint32_t sent = 0;
  while (sent <= 2 * kCapacity &&
         EXPECT_STATUS(producer.Send(MakeTasks(1, sent), 0), TQ_OK, TQ_FULL) ==
             TQ_OK) {
    ++sent;
  }
  EXPECT_LE(sent, 2 * kCapacity);
}

TEST_P(AnyWorkers, AFullQueueRefusesAllOfACallAndRecovers) {
  for (uint32_t index = 0; index < kProducerCount; ++index) {
    Queue queue(ApplyParams({.capacity = kCapacity}));
    Producer producer(queue, index);
    EXPECT_INVALID(producer.Send(MakeTasks(kCapacity + 1)), "count",
                   "capacity");
    for (int round = 0; round < 3; ++round) {
      EXPECT_OK(producer.Send(MakeTasks(kCapacity), 0));
      FillQueue(producer);
      const uint64_t start = GetMonotonicTime();
      EXPECT_STATUS(producer.Send(MakeTasks(50), kMillisecond), TQ_FULL);
      EXPECT_GE(GetMonotonicTime() - start, kMillisecond);
      EXPECT_OK(tq_queue_run(queue));
    }
  }
}

TEST_P(AnyWorkersAndOrder, PushesCountTowardsCapacityButNeverWait) {
  Queue queue(ApplyParams({.capacity = kCapacity}));
  tq_worker_t* worker = queue.CreateWorker(0);
  for (const Task& task : MakeTasks(100 * kCapacity)) {
    EXPECT_OK(queue.Push(worker, task));
  }
  EXPECT_STATUS(queue.Submit(MakeTask(0), 0), TQ_FULL);
  queue.PollAll(worker);
  EXPECT_OK(queue.Submit(MakeTasks(kCapacity), 0));
}

TEST_P(AnyWorkers, ATaskNeverWaitsForCapacityInItsOwnQueue) {
  Counter barrier;
  Queue queue(ApplyParams(
      {.capacity = kCapacity, .execute = [&](tq_worker_t*, Task task) {
         if (task.key != 0) return;
         barrier.ArriveAndWait(workers());
         for (uint32_t index = 0; index < kProducerCount; ++index) {
           Producer producer(queue, index);
           FillQueue(producer);
           EXPECT_STATUS(producer.Send(MakeTasks(kCapacity)), TQ_FULL);
         }
         barrier.ArriveAndWait(workers());
       }}));
  EXPECT_OK(queue.Submit(std::vector<Task>(workers())));
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(AnyWorkers, BlockedProducersAllWakeWhenTheQueueEmptiesOrCloses) {
  enum Action : uint8_t { kDrain = TQ_DRAIN, kDiscard = TQ_DISCARD, kStart };
  for (const Action action : {kDrain, kDiscard, kStart}) {
    Queue queue(ApplyParams({.capacity = kCapacity}));
    Producer filler(queue, 0);
    FillQueue(filler);
    Threads producers(2 * kProducerCount, [&](uint32_t index) {
      EXPECT_STATUS(Producer(queue, index % kProducerCount).Send(MakeTasks(90)),
                    action == kStart ? TQ_OK : TQ_CLOSED);
    });
    WaitUntilOtherThreadsSleep();
    EXPECT_OK(action == kStart ? tq_queue_start(queue)
                               : tq_queue_shutdown(queue, action));
  }
}

TEST_P(AnyWorkersAndOrder, ACapacityOfOneMakesProgress) {
  Queue queue(ApplyParams({.capacity = 1}));
  EXPECT_OK(tq_queue_start(queue));
  RunInParallel(kProducerCount, [&](uint32_t index) {
    Producer producer(queue, index);
    for (uint32_t id = 0; id < 100; ++id) {
      EXPECT_OK(producer.Send(MakeTasks(1, id)));
    }
  });
  queue.DrainAndJoin();
  EXPECT_EQ(queue.tracker().ran(), 100 * kProducerCount);
}

// The one running task can end only after a producer has refilled the queue.
TEST_P(SingleWorker, CapacityFreedByABlockedWorkerReachesTheProducer) {
  Counter sent;
  Queue queue(
      ApplyParams({.capacity = 1, .execute = [&](tq_worker_t*, Task task) {
                     sent.WaitForCount(std::min(task.id + 2, 100U));
                   }}));
  EXPECT_OK(tq_queue_start(queue));
  for (const Task& task : MakeTasks(100)) {
    EXPECT_OK(queue.Submit(task));
    sent.Increment();
  }
  queue.DrainAndJoin();
}

TEST_P(AnyWorkersAndOrder, SubmittersRacingAShutdownLoseNothing) {
  for (uint32_t round = 0; round < ScaleRounds(20); ++round) {
    const uint32_t mode = round % 2 == 0 ? TQ_DRAIN : TQ_DISCARD;
    Queue queue(ApplyParams({.capacity = round % 4 < 2 ? 0 : kCapacity}));
    EXPECT_OK(tq_queue_start(queue));
    Counter ready;
    Threads producers(kProducerCount, [&](uint32_t index) {
      Producer producer(queue, index);
      ready.ArriveAndWait(kProducerCount);
      for (uint32_t call = 0; EXPECT_STATUS(producer.Send(MakeTasks(2, call)),
                                            TQ_OK, TQ_CLOSED) == TQ_OK;
           ++call) {
        if (call == 10 * round) EXPECT_OK(tq_queue_shutdown(queue, mode));
      }
    });
    EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
    const uint64_t ended = queue.tracker().ran() + queue.tracker().dropped();
    producers.Join();
    EXPECT_EQ(ended, queue.tracker().accepted());
    EXPECT_TRUE(mode == TQ_DISCARD || queue.tracker().dropped() == 0);
  }
}

}  // namespace
}  // namespace takeaway::test
