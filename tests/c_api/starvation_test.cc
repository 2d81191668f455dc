// No task starves. These tests can end only if that is so.
#include <atomic>

#include "tests/c_api/fixtures.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

TEST_P(MultipleWorkers, ChildrenOfABlockedTaskRun) {
  for (const bool spans : {false, true}) {
    Counter finished;
    Queue queue(ApplyParams(
        {.spans = spans, .execute = [&](tq_worker_t* worker, Task task) {
           if (task.id > 0) {
             finished.Increment();
             return;
           }
           for (const uint32_t children : {1, 10'000, 2}) {
             WaitUntilOtherThreadsSleep();
             const uint64_t target = finished.value() + children;
             for (const Task& child : MakeTasks(children, 1)) {
               EXPECT_OK(queue.Push(worker, child));
             }
             finished.WaitForCount(target);
           }
         }}));
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_run(queue));
  }
}

// The pauses cover the times at which idle workers spin, park with a timeout
// and park indefinitely.
TEST_P(MultipleWorkers, AChildPushedWhileOtherWorkersParkRuns) {
  Counter finished;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id > 0) {
      finished.Increment();
      return;
    }
    for (uint32_t child = 1; child <= 130; ++child) {
      const uint64_t pause = Hash(child) % (kMicrosecond << child % 13);
      for (const uint64_t end = GetMonotonicTime() + pause;
           GetMonotonicTime() < end;) {
      }
      EXPECT_OK(queue.Push(worker, MakeTask(child)));
      finished.WaitForCount(child);
    }
  }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(MultipleWorkers, AsManyTasksAsWorkersMeetAtABarrier) {
  for (const bool spans : {false, true}) {
    Counter barrier;
    Queue queue(
        ApplyParams({.spans = spans, .execute = [&](tq_worker_t*, Task task) {
                       if (task.id < workers())
                         barrier.ArriveAndWait(workers());
                     }}));
    EXPECT_OK(tq_queue_start(queue));
    for (uint32_t round = 0; round < ScaleRounds(500); ++round) {
      if (round % 100 == 1) {  // Quick tasks make spans grow.
        EXPECT_OK(queue.Submit(MakeTasks(5000, workers())));
        EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
      }
      EXPECT_OK(queue.Submit(MakeTasks(workers())));
      EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
    }
  }
}

TEST_P(MultipleWorkers, AChainOfBlockedParentsReachesEveryWorker) {
  Counter barrier;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id + 1 < workers()) {
      EXPECT_OK(queue.Push(worker, MakeTask(task.id + 1)));
    }
    barrier.ArriveAndWait(workers());
  }}));
  for (uint32_t round = 0; round < ScaleRounds(40); ++round) {
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_run(queue));
  }
}

constexpr Task kRoot = {.id = 0, .key = 5};
constexpr Task kLink = {.id = 1, .key = 5};

TEST_P(MultipleWorkers, ATaskQueuedBelowAnEndlessChainRuns) {
  constexpr Task kLowPriority = {.id = 2, .key = 1};
  std::atomic<bool> low_priority_ran = false;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id == kRoot.id) EXPECT_OK(queue.Push(worker, kLowPriority));
    if (task.id == kLowPriority.id) low_priority_ran = true;
    if (!low_priority_ran) EXPECT_OK(queue.Push(worker, kLink));
  }}));
  EXPECT_OK(queue.Submit(kRoot));
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(MultipleWorkersWithPriorities,
       AnUrgentChildOvertakesTheTasksOfBusyWorkers) {
  constexpr Task kUrgent = {.id = 2, .key = 9};
  constexpr Task kFirstLink = {.id = 3, .key = 5};
  Counter barrier;
  Counter urgent_ran;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id == kRoot.id || task.id == kFirstLink.id)
      barrier.ArriveAndWait(workers());
    if (task.id == kRoot.id) {
      EXPECT_OK(queue.Push(worker, kUrgent));
      urgent_ran.WaitForCount();
    }
    if (task.id == kUrgent.id) urgent_ran.Increment();
    if (urgent_ran.value() == 0) EXPECT_OK(queue.Push(worker, kLink));
  }}));
  EXPECT_OK(queue.Submit(kRoot));
  EXPECT_OK(queue.Submit(std::vector(workers() - 1, kFirstLink)));
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(AnyWorkersAndOrder, LocalWorkNeverStarvesAnOutsideTask) {
  constexpr Task kOutside = {.id = 2, .key = kLink.key};
  for (const bool through_enqueuer : {false, true}) {
    Counter barrier;
    std::atomic<bool> outside_ran = false;
    Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
      if (task.id == kRoot.id) barrier.ArriveAndWait(workers() + 1);
      if (task.id == kOutside.id) outside_ran = true;
      if (outside_ran) return;
      EXPECT_OK(queue.Push(worker, kLink));
      // A growing backlog leaves no worker idle.
      EXPECT_OK(queue.Push(worker, kLink));
      Sleep(50 * kMicrosecond);
    }}));
    EXPECT_OK(queue.Submit(std::vector(workers(), kRoot)));
    EXPECT_OK(tq_queue_start(queue));
    barrier.ArriveAndWait(workers() + 1);
    WAIT_UNTIL(queue.tracker().ran() > 10 * workers());
    EXPECT_OK(through_enqueuer
                  ? queue.Enqueue(queue.CreateEnqueuer(), {&kOutside, 1})
                  : queue.Submit(kOutside));
    EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
  }
}

TEST_P(MultipleWorkers, TasksEnqueuedToABlockedWorkerRunOnOtherWorkers) {
  Counter blocked;
  Counter finished;
  uint32_t blocked_index = 0;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id > 0) {
      finished.Increment();
      return;
    }
    blocked_index = tq_worker_index(worker);
    blocked.Increment();
    finished.WaitForCount(100);
  }}));
  EXPECT_OK(tq_queue_start(queue));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  blocked.WaitForCount();
  WaitUntilOtherThreadsSleep();
  EXPECT_OK(
      queue.Enqueue(queue.CreateEnqueuer(blocked_index), MakeTasks(100, 1)));
  EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
}

}  // namespace
}  // namespace takeaway::test
