// Shutdown, join and destroy.
#include <atomic>
#include <memory>

#include "tests/c_api/fixtures.h"
#include "tests/support/environment.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

TEST_P(AnyWorkersAndOrder, ADrainRunsEveryDescendant) {
  for (uint32_t round = 0; round < ScaleRounds(10); ++round) {
    Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
      queue.PushChildren(worker, task, 1000);
    }}));
    EXPECT_OK(tq_queue_start(queue));
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_shutdown(queue, TQ_DRAIN));
    EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
    EXPECT_EQ(queue.tracker().ran(), 1000U);
    EXPECT_STATUS(tq_queue_wait_idle(queue, TQ_FOREVER), TQ_CLOSED);
  }
}

TEST_P(AnyWorkersAndOrder, ADrainKeepsWorkersForTheChildrenOfABlockedTask) {
  Counter barrier;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id == 0) {
      EXPECT_OK(tq_queue_shutdown(queue, TQ_DRAIN));
      EXPECT_STATUS(queue.Submit(MakeTask(1)), TQ_CLOSED);
      WaitUntilOtherThreadsSleep();
      for (const Task& child : MakeTasks(workers() - 1, 1)) {
        EXPECT_OK(queue.Push(worker, child));
      }
    }
    barrier.ArriveAndWait(workers());
  }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_STATUS(tq_queue_run(queue), TQ_CLOSED);
}

TEST_P(AnyWorkersAndOrder, ADiscardEndsEndlessWorkAndOverridesADrain) {
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (queue.tracker().ran() >= 5000) {
      EXPECT_OK(tq_queue_shutdown(queue, TQ_DRAIN));
      EXPECT_OK(tq_queue_shutdown(queue, TQ_DISCARD));
      EXPECT_OK(tq_queue_shutdown(queue, TQ_DRAIN));
      EXPECT_STATUS(queue.Push(worker, task), TQ_CLOSED);
    }
    EXPECT_STATUS(queue.PushMany(worker, MakeTasks(2, 2 * task.id + 1)), TQ_OK,
                  TQ_CLOSED);
  }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_STATUS(tq_queue_run(queue), TQ_CANCELLED);
  EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
  EXPECT_GT(queue.tracker().dropped(), 0U);
  queue.tracker().ExpectEachTaskEndedOnce();
}

TEST_P(AnyWorkers, DropMayCallTheQueueDuringADiscard) {
  for (const bool start : {false, true}) {
    Counter release;
    Queue queue(ApplyParams(
        {.execute = [&](tq_worker_t*, Task) { release.WaitForCount(); },
         .drop =
             [&](Task task) {
               EXPECT_STATUS(queue.Submit(task), TQ_CLOSED);
               EXPECT_OK(tq_queue_shutdown(queue, TQ_DISCARD));
               EXPECT_INVALID(tq_queue_join(queue, TQ_FOREVER));
               EXPECT_INVALID(tq_queue_destroy(queue));
               queue.GetStats();
             }}));
    EXPECT_OK(queue.Submit(MakeTasks(1000)));
    if (start) EXPECT_OK(tq_queue_start(queue));
    EXPECT_OK(tq_queue_shutdown(queue, TQ_DISCARD));
    release.Increment();
    EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
    EXPECT_GE(queue.tracker().dropped(), 1000 - workers());
  }
}

TEST_P(SingleWorker, ShutdownOnlyMarksAndDestroyDropsWhatIsLeft) {
  Queue queue(ApplyParams({}));
  tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
  EXPECT_OK(queue.Submit(MakeTasks(1000)));
  EXPECT_OK(queue.Enqueue(enqueuer, MakeTasks(1000, 1000)));
  EXPECT_OK(queue.PushMany(queue.CreateWorker(0), MakeTasks(1000, 2000)));
  EXPECT_OK(tq_queue_shutdown(queue, TQ_DISCARD));
  EXPECT_STATUS(queue.Enqueue(enqueuer, MakeTasks(1)), TQ_CLOSED);
  EXPECT_EQ(queue.tracker().dropped(), 0U);
  queue.Destroy();
  EXPECT_EQ(queue.tracker().dropped(), 3000U);
}

TEST(Shutdown, RemainingTasksNeedNoDropCallback) {
  const tq_config_t config = {.struct_size = sizeof config, .task_size = 1};
  tq_queue_t* queue = nullptr;
  EXPECT_OK(tq_queue_create(&config, &queue, nullptr));
  EXPECT_OK(tq_queue_submit(queue, "abc", 3, 0));
  EXPECT_OK(tq_queue_destroy(queue));
}

TEST_P(AnyWorkers, JoinWaitsForTheLastTaskAndHook) {
  Counter running;
  Counter release_task;
  Counter release_hooks;
  Queue queue(ApplyParams(
      {.execute =
           [&](tq_worker_t*, Task) {
             running.Increment();
             release_task.WaitForCount();
           },
       .on_stop = [&](uint32_t) { release_hooks.WaitForCount(); }}));
  EXPECT_OK(tq_queue_start(queue));
  EXPECT_STATUS(tq_queue_join(queue, 0), TQ_TIMED_OUT);
  EXPECT_OK(queue.Submit(MakeTask(0)));
  running.WaitForCount();
  EXPECT_OK(tq_queue_shutdown(queue, TQ_DISCARD));
  for (Counter* release : {&release_task, &release_hooks}) {
    EXPECT_STATUS(tq_queue_join(queue, 2 * kMillisecond), TQ_TIMED_OUT);
    release->Increment();
  }
  RunInParallel(3,
                [&](uint32_t) { EXPECT_OK(tq_queue_join(queue, TQ_FOREVER)); });
  EXPECT_OK(tq_queue_join(queue, 0));
}

TEST_P(AnyWorkers, ShutdownReleasesWorkersBlockedInNext) {
  for (const uint32_t mode : {TQ_DRAIN, TQ_DISCARD}) {
    Queue queue(ApplyParams({}));
    const Threads threads(workers(), [&](uint32_t index) {
      Task task;
      EXPECT_STATUS(queue.Next(queue.CreateWorker(index), task), TQ_CLOSED);
    });
    WaitUntilOtherThreadsSleep();
    EXPECT_OK(tq_queue_shutdown(queue, mode));
    EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
  }
}

// main.cc checks that threads and descriptors return to their baseline.
TEST(Shutdown, AnUnusedQueueStartsAndStopsRepeatedly) {
  const uint32_t round_count = IsFullSize() ? 10'000 : 300;
  for (uint32_t round = 0; round < round_count; ++round) {
    ResetWatchdog();
    const Queue queue({.workers = round % 1000 == 0 ? 64 : 1 + round % 2});
    EXPECT_OK(tq_queue_start(queue));
  }
}

// The submitter and the closer may still be inside their calls.
TEST_P(AnyWorkers, AQueueMayBeDestroyedAsSoonAsAnEffectIsSeen) {
  const tq_config_t base = {.struct_size = sizeof base,
                            .task_size = 1,
                            .workers = workers(),
                            .execute = [](tq_worker_t*, void*, void* user) {
                              static_cast<Counter*>(user)->Increment();
                            }};
  for (uint32_t round = 0; round < ScaleRounds(200); ++round) {
    Counter finished;
    tq_config_t config = base;
    config.user = &finished;
    tq_queue_t* queue = nullptr;
    EXPECT_OK(tq_queue_create(&config, &queue, nullptr));
    EXPECT_OK(tq_queue_start(queue));
    const bool submit = round % 2 == 0;
    const Threads other(1, [&](uint32_t) {
      EXPECT_OK(submit ? tq_queue_submit(queue, "x", 1, 0)
                       : tq_queue_shutdown(queue, round / 2 % 2));
    });
    if (submit) {
      finished.WaitForCount();
    } else {
      EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
    }
    EXPECT_OK(tq_queue_destroy(queue));
  }
}

TEST_P(AnyWorkers, ACallbackCannotWaitForItself) {
  const auto expect_refusals = [](tq_queue_t* queue) {
    EXPECT_INVALID(tq_queue_run(queue));
    EXPECT_INVALID(tq_queue_wait_idle(queue, TQ_FOREVER));
    EXPECT_INVALID(tq_queue_join(queue, TQ_FOREVER));
    EXPECT_INVALID(tq_queue_destroy(queue));
  };
  for (const auto drive : {tq_queue_run, tq_queue_start}) {
    Queue queue(
        ApplyParams({.execute =
                         [&](tq_worker_t*, Task) {
                           expect_refusals(queue);
                           // Nor from a queue that the callback runs.
                           Queue inner({.execute = [&](tq_worker_t*, Task) {
                             expect_refusals(queue);
                           }});
                           EXPECT_OK(inner.Submit(MakeTask(0)));
                           EXPECT_OK(tq_queue_run(inner));
                         },
                     .on_start = [&](uint32_t) { expect_refusals(queue); },
                     .on_stop = [&](uint32_t) { expect_refusals(queue); }}));
    EXPECT_OK(queue.Submit(MakeTasks(10)));
    EXPECT_OK(drive(queue));
    queue.DrainAndJoin();
  }
}

}  // namespace
}  // namespace takeaway::test
