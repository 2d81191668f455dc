#include "core/scheduler/submitter.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "tests/support/threads.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/stepped_scheduler.h"

namespace takeaway {
namespace {

TEST(Submitter, StreamingEnqueuersTasksArriveInOrderToTheLast) {
  SteppedScheduler scheduler(Ordering::kFifo);
  Submitter& submitter = scheduler.submitter();
  Submitter::Enqueuer* const enqueuer =
      submitter.CreateEnqueuer(kAnyWorker).value();
  Random random(1);
  uint32_t pushed_count = 0;
  uint32_t taken_count = 0;
  const auto push_burst = [&](uint32_t /*index*/) {
    for (size_t count = random.NextInRange(1, 1500); count > 0; --count) {
      const uint32_t key = pushed_count++;
      EXPECT_TRUE(submitter.TrySubmit(*enqueuer, AsTask(key)) ||
                  submitter.Submit(enqueuer, AsSpan({key}), 0ns) ==
                      Status::kOk);
    }
  };
  for (int round = 1; round <= 100; ++round) {
    test::RunInParallel(1, push_burst);
    ASSERT_EQ(TakeKey(scheduler.first), taken_count++);
    if (round < 100 && !random.IsOneIn(4)) continue;
    while (taken_count < pushed_count) {
      ASSERT_EQ(TakeKey(scheduler.first), taken_count++);
    }
    scheduler.first.Pause();
    ASSERT_EQ(scheduler.WaitIdle(0ns), Status::kOk);
  }
}

TEST(Submitter, AdmitsAllOfASubmitOrNoneAndNeverWaitsInACallback) {
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  config.capacity = 3;
  SteppedScheduler scheduler(config);
  EXPECT_EQ(SubmitKeys(scheduler, {1, 2, 3, 4}), Status::kInvalid);
  EXPECT_EQ(SubmitKeys(scheduler, {1, 2}), Status::kOk);
  EXPECT_FALSE(scheduler.submitter().TrySubmit(AsTask(3)));
  EXPECT_EQ(SubmitKeys(scheduler, {3, 4}), Status::kFull);
  const CallbackScope callback = scheduler.callbacks().EnterScope();
  const test::WaitScope scope("Submit to return kFull");
  EXPECT_EQ(SubmitKeys(scheduler, {3, 4}, kNoTimeout), Status::kFull);
  EXPECT_EQ(scheduler.submitter().CountQueuedTasks(), 2U);
}

TEST(Submitter, ShutdownRefusesSubmitsAndEnqueuers) {
  SteppedScheduler scheduler(Ordering::kFifo);
  Submitter& submitter = scheduler.submitter();
  ASSERT_EQ(SubmitKeys(scheduler, {1}), Status::kOk);
  scheduler.Shutdown(Phase::kDraining);
  EXPECT_FALSE(submitter.TrySubmit(AsTask(2)));
  EXPECT_EQ(SubmitKeys(scheduler, {2}), Status::kClosed);
  EXPECT_EQ(submitter.CreateEnqueuer(0), std::unexpected(Status::kClosed));
  EXPECT_EQ(submitter.CountQueuedTasks(), 1U);
}

TEST(Submitter, EnqueuerNotifiesItsPreferredWorkerAndItsTasksOutliveIt) {
  SteppedScheduler scheduler(Ordering::kKey);
  Submitter& submitter = scheduler.submitter();
  Submitter::Enqueuer* const enqueuer = submitter.CreateEnqueuer(1).value();
  ASSERT_EQ(submitter.Submit(enqueuer, AsSpan({7}), 0ns), Status::kOk);
  EXPECT_FALSE(scheduler.first.slot().HasRequest(kTasksInjected));
  EXPECT_TRUE(scheduler.second.slot().HasRequest(kTasksInjected));
  submitter.DestroyEnqueuer(*enqueuer);
  EXPECT_EQ(submitter.CountQueuedTasks(), 1U);
  EXPECT_EQ(TakeKey(scheduler.first), 7U);
  EXPECT_EQ(submitter.CreateEnqueuer(0), enqueuer);
}

}  // namespace
}  // namespace takeaway
