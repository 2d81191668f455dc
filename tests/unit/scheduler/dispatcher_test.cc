#include "core/scheduler/dispatcher.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "core/platform/clock.h"
#include "tests/unit/support/stepped_scheduler.h"
#include "tests/unit/support/worker_fixture.h"
#include "tests/unit/support/yield_hook.h"

namespace takeaway {
namespace {

TEST(Dispatcher, RunsEveryTaskInOrderAndThenReleasesItsTokens) {
  WorkerPair pair(Ordering::kFifo);
  ASSERT_EQ(pair.Inject(MakeKeys(0, 1000)), Status::kOk);
  RecordingWaiter waiter(0ns);
  waiter.max_task_count = 10;
  EXPECT_EQ(pair.worker.dispatcher.RunUntil(waiter), Status::kOk);
  EXPECT_EQ(waiter.keys.size(), 10U);
  EXPECT_FALSE(pair.IsIdle());
  waiter.max_task_count = SIZE_MAX;
  EXPECT_EQ(pair.worker.dispatcher.RunUntil(waiter), Status::kPending);
  EXPECT_EQ(waiter.keys, MakeKeys(0, 1000));
  EXPECT_TRUE(pair.IsIdle());
}

TEST(Dispatcher, WaiterMayReenterTheLoop) {
  WorkerPair pair(Ordering::kFifo);
  ASSERT_EQ(pair.Inject(MakeKeys(0, 5)), Status::kOk);
  RecordingWaiter outer(0ns);
  RecordingWaiter inner(0ns);
  inner.max_task_count = 2;
  outer.on_task = [&](uint32_t key) {
    if (key != 1) return;
    EXPECT_EQ(pair.worker.dispatcher.RunUntil(inner), Status::kOk);
  };
  EXPECT_EQ(pair.worker.dispatcher.RunUntil(outer), Status::kPending);
  EXPECT_EQ(outer.keys, Keys({0, 1, 4}));
  EXPECT_EQ(inner.keys, Keys({2, 3}));
}

TEST(Dispatcher, UrgentWorkReturnsBeforeTheNextTask) {
  FakeWorkSource source;
  source.keys = {1};
  source.has_urgent_work = true;
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  config.work_source = &source;
  WorkerPair pair(config);
  RecordingWaiter waiter(kNoTimeout);
  waiter.is_done = true;
  EXPECT_EQ(pair.worker.dispatcher.RunUntil(waiter), Status::kPending);
  EXPECT_FALSE(pair.worker.slot.is_locked());
  EXPECT_TRUE(pair.worker.state.is_active());
  EXPECT_EQ(waiter.keys, Keys());
  EXPECT_EQ(pair.worker.dispatcher.RunUntil(waiter), Status::kClosed);
  EXPECT_EQ(waiter.keys, Keys({1}));
}

// It ends only if the worker yields, and the other then finds the urgent task,
// although the steal buffer held only late ones.
TEST(Dispatcher, AWorkerThatIsAheadYieldsAndLeavesItsBestTaskWithinReach) {
  enum Priority : uint32_t { kUrgent, kEarly, kMiddle, kLate };
  const auto run_task = [](Worker& worker, Duration timeout) {
    const uint32_t key = TakeKey(worker, timeout);
    if (key >= kMiddle) PushKey(worker, key);
    return key;
  };
  SchedulerConfig config = MakeConfig(Ordering::kComparator);
  config.batch_size = kLargeBatchCount;
  SteppedScheduler scheduler(config, /*cpu_count=*/1);
  Worker& ahead = scheduler.first;
  Worker& other = scheduler.second;
  PushKey(ahead, kLate, 1000);

  const test::WaitScope scope("a yield, and then a steal of the urgent task");
  for (bool is_stolen = false; !is_stolen;) {
    PushKey(other, kEarly);
    while (run_task(ahead, kNoTimeout) != kEarly) {
    }
    SetYieldHook([&] {
      PushKey(other, kMiddle, 1000);
      while (run_task(other, 0ns) != kUrgent) {
      }
      is_stolen = true;
    });
    const TimePoint deadline = GetDeadline(2 * Stealer::kMaxTimeAhead);
    while (!is_stolen && !HasPassed(deadline)) {
      PushKey(ahead, kUrgent);
      const uint32_t key = run_task(ahead, kNoTimeout);
      EXPECT_EQ(key == kUrgent, !is_stolen);
    }
    SetYieldHook(nullptr);
  }
}

}  // namespace
}  // namespace takeaway
