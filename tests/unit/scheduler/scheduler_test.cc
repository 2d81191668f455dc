#include "core/scheduler/scheduler.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <utility>

#include "tests/support/threads.h"
#include "tests/unit/support/stepped_scheduler.h"

namespace takeaway {
namespace {

SchedulerConfig MakeCountingConfig(test::Counter& executed) {
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  config.user = &executed;
  config.execute = [](tq_worker* /*worker*/, void* /*task*/, void* user) {
    static_cast<test::Counter*>(user)->Increment();
  };
  return config;
}

TEST(Scheduler, IsDrivenInOneWayAndAWorkerHasOneOwner) {
  test::Counter executed;
  SteppedScheduler scheduler(MakeCountingConfig(executed));
  EXPECT_EQ(scheduler.Run(), Status::kInvalid);
  EXPECT_EQ(scheduler.Start(), Status::kInvalid);
  EXPECT_EQ(scheduler.AttachWorker(0), std::unexpected(Status::kInvalid));
  scheduler.first.Detach();
  EXPECT_EQ(scheduler.AttachWorker(0), &scheduler.first);
}

TEST(Scheduler, CancelAffectsOnlyOneRun) {
  test::Counter executed;
  Scheduler scheduler(MakeCountingConfig(executed), 2);
  const test::WaitScope scope("the run to end");
  ASSERT_EQ(SubmitKeys(scheduler, MakeKeys(0, 100)), Status::kOk);
  ASSERT_EQ(scheduler.Cancel(Status::kCancelled), Status::kOk);
  EXPECT_EQ(scheduler.Run(), Status::kCancelled);
  ASSERT_EQ(SubmitKeys(scheduler, MakeKeys(0, 10)), Status::kOk);
  EXPECT_EQ(scheduler.Run(), Status::kOk);
  EXPECT_EQ(executed.value(), 10U);
  EXPECT_EQ(scheduler.GetStats(kAnyWorker).dropped, 100U);
}

TEST(Scheduler, SubmitWakesAParkedThread) {
  test::Counter executed;
  Scheduler scheduler(MakeCountingConfig(executed), 2);
  ASSERT_EQ(scheduler.Start(), Status::kOk);
  uint64_t submitted_count = 0;
  // A park is counted when it ends.
  test::WaitUntil(
      [&] {
        EXPECT_EQ(SubmitKeys(scheduler, {1}), Status::kOk);
        executed.WaitForCount(++submitted_count);
        return scheduler.GetStats(kAnyWorker).parks >= 10;
      },
      "ten parks");
}

TEST(Scheduler, TokenDelaysTheClose) {
  SteppedScheduler scheduler(Ordering::kFifo);
  WorkToken token = scheduler.TryAcquireToken();
  scheduler.Shutdown(Phase::kDraining);
  EXPECT_EQ(scheduler.Join(0ns), Status::kTimedOut);
  scheduler.ReleaseToken(std::move(token));
  EXPECT_EQ(scheduler.Join(0ns), Status::kOk);
}

TEST(Scheduler, JoinAfterADiscardDropsTheTasksThatNoWorkerTakes) {
  SteppedScheduler scheduler(Ordering::kKey);
  PushKey(scheduler.first, 1, 1000);
  ASSERT_EQ(SubmitKeys(scheduler, {2, 3}), Status::kOk);
  scheduler.Shutdown(Phase::kDiscarding);
  EXPECT_EQ(scheduler.first.Push(AsTask(4)), Status::kClosed);
  const test::WaitScope scope("Join to return");
  EXPECT_EQ(scheduler.Join(kNoTimeout), Status::kOk);
  EXPECT_EQ(scheduler.GetStats(kAnyWorker).dropped, 1002U);
}

TEST(Scheduler, RemovesMatchingTasksFromEveryQueue) {
  SteppedScheduler scheduler(Ordering::kFifo);
  for (const uint32_t key : {1, 2}) {
    PushKey(scheduler.first, key);
    PushKey(scheduler.second, key);
  }
  ASSERT_EQ(SubmitKeys(scheduler, {1, 2}), Status::kOk);
  WorkToken token = scheduler.TryAcquireToken();
  const auto is_one = [](const char* task) { return ReadKey(task) == 1; };
  EXPECT_EQ(scheduler.RemoveTasksIf(is_one, &scheduler.first, 0), 3U);
  scheduler.ReleaseToken(std::move(token));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(TakeKey(scheduler.first), 2U);
}

TEST(Scheduler, RejectsAWaitInsideItsOwnCallback) {
  SteppedScheduler scheduler(Ordering::kFifo);
  const CallbackScope callback = scheduler.callbacks().EnterScope();
  EXPECT_EQ(scheduler.WaitIdle(0ns), Status::kInvalid);
  EXPECT_EQ(scheduler.Join(0ns), Status::kInvalid);
  EXPECT_FALSE(scheduler.CheckCanDestroy());
}

}  // namespace
}  // namespace takeaway
