#include "core/scheduler/worker.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <vector>

#include "tests/support/threads.h"
#include "tests/unit/support/stepped_scheduler.h"

namespace takeaway {
namespace {

using TaskBody = std::function<void(Worker& worker, const void* task)>;

// One worker calls `body` for each task.
SchedulerConfig MakeExecuteConfig(Ordering ordering, bool uses_spans,
                                  TaskBody& body) {
  SchedulerConfig config = MakeConfig(ordering, 1);
  config.user = &body;
  if (uses_spans) {
    config.execute_batch = [](tq_worker* worker, void* tasks, size_t count,
                              void* user) {
      for (size_t i = 0; i < count; ++i) {
        (*static_cast<TaskBody*>(user))(*Worker::FromHandle(worker),
                                        static_cast<uint32_t*>(tasks) + i);
      }
    };
  } else {
    config.execute = [](tq_worker* worker, void* task, void* user) {
      (*static_cast<TaskBody*>(user))(*Worker::FromHandle(worker), task);
    };
  }
  return config;
}

// Task n forks the tasks 2n and 2n + 1, and joins them in a nested loop.
TEST(Worker, TaskCanJoinItsChildrenByReenteringExecute) {
  constexpr uint32_t kTaskCount = 255;
  for (const Ordering ordering : kAllOrderings) {
    for (const bool uses_spans : {false, true}) {
      std::vector<int> finish_counts(1 + kTaskCount);
      TaskBody body = [&](Worker& worker, const void* task) {
        const uint32_t key = ReadKey(task);
        if (2 * key < kTaskCount) {
          const auto is_done = [&] {
            return finish_counts[2 * key] != 0 &&
                   finish_counts[2 * key + 1] != 0;
          };
          PushKey(worker, 2 * key);
          PushKey(worker, 2 * key + 1);
          worker.Execute(is_done);
          EXPECT_TRUE(is_done());
          EXPECT_TRUE(worker.is_executing());
          EXPECT_EQ(ReadKey(task), key);
        }
        ++finish_counts[key];
      };
      Scheduler scheduler(MakeExecuteConfig(ordering, uses_spans, body), 1);
      ASSERT_EQ(SubmitKeys(scheduler, {1}), Status::kOk);
      const test::WaitScope scope("the run to end");
      EXPECT_EQ(scheduler.Run(), Status::kOk);
      EXPECT_EQ(std::ranges::count(finish_counts, 1), kTaskCount);
      EXPECT_EQ(scheduler.GetStats(kAnyWorker).run, kTaskCount);
    }
  }
}

TEST(Worker, TaskThatWaitsInANestedLoopKeepsTheSchedulerBusy) {
  std::atomic<bool> is_waiting = false;
  Keys finished;
  TaskBody body = [&](Worker& worker, const void* task) {
    if (ReadKey(task) == 1) {
      worker.Execute([&] {
        is_waiting = true;
        return !finished.empty();
      });
    }
    finished.push_back(ReadKey(task));
  };
  Scheduler scheduler(
      MakeExecuteConfig(Ordering::kFifo, /*uses_spans=*/false, body), 1);
  ASSERT_EQ(scheduler.Start(), Status::kOk);
  ASSERT_EQ(SubmitKeys(scheduler, {1}), Status::kOk);
  WAIT_UNTIL(is_waiting.load());
  EXPECT_EQ(scheduler.WaitIdle(0ns), Status::kTimedOut);
  EXPECT_EQ(SubmitKeys(scheduler, {2}), Status::kOk);
  EXPECT_EQ(WaitUntilIdle(scheduler), Status::kOk);
  EXPECT_EQ(finished, Keys({2, 1}));
}

TEST(Worker, TakeInsideExecuteIsRejected) {
  Status status = Status::kOk;
  TaskBody body = [&](Worker& worker, const void* /*task*/) {
    uint32_t key = 0;
    status = worker.Next(AsBuffer(key));
  };
  Scheduler scheduler(
      MakeExecuteConfig(Ordering::kFifo, /*uses_spans=*/false, body), 1);
  ASSERT_EQ(SubmitKeys(scheduler, {1}), Status::kOk);
  const test::WaitScope scope("the run to end");
  EXPECT_EQ(scheduler.Run(), Status::kOk);
  EXPECT_EQ(status, Status::kInvalid);
}

TEST(Worker, BusyWorkerFindsTheBetterTaskOfAPausedOne) {
  SteppedScheduler scheduler(Ordering::kKey);
  PushKey(scheduler.second, 9);
  PushKey(scheduler.first, 5);
  scheduler.first.Pause();
  const test::WaitScope scope("a steal of the key 5");
  while (TakeKey(scheduler.second) != 5) PushKey(scheduler.second, 9);
}

TEST(Worker, SchedulerIsIdleOnceAPausedWorkersTasksHaveRun) {
  SteppedScheduler scheduler(Ordering::kLifo);
  PushKey(scheduler.first, 1);
  scheduler.first.Pause();
  EXPECT_EQ(TakeKey(scheduler.second), 1U);
  EXPECT_EQ(scheduler.WaitIdle(0ns), Status::kTimedOut);
  scheduler.second.Pause();
  EXPECT_EQ(scheduler.WaitIdle(0ns), Status::kOk);
}

TEST(Worker, PauseUnlistsAStreamThatHasEnded) {
  SteppedScheduler scheduler(Ordering::kKey);
  // The cutoff lets one refresh handle both tasks, so that no second refresh
  // finds the producer queue empty.
  ASSERT_EQ(scheduler.SetCutoff(AsTask(9)), Status::kOk);
  test::RunInParallel(1, [&](uint32_t /*index*/) {
    EXPECT_EQ(SubmitKeys(scheduler, {9}), Status::kOk);
    EXPECT_EQ(SubmitKeys(scheduler, {1}), Status::kOk);
  });
  EXPECT_EQ(TakeKey(scheduler.first), 1U);
  scheduler.first.Pause();
  EXPECT_EQ(scheduler.WaitIdle(0ns), Status::kOk);
}

}  // namespace
}  // namespace takeaway
