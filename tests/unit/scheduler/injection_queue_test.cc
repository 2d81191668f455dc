#include "core/scheduler/injection_queue.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "tests/support/threads.h"
#include "tests/unit/support/pool_exhaustion.h"
#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

TEST(InjectionQueue, ListsAQueueOnceAndHoldsATokenUntilItIsDrained) {
  SharedComponents shared(MakeConfig(Ordering::kFifo));
  InjectionQueue& injection = shared.injection;
  int listing_count = 0;
  for (const uint32_t key : {1, 2}) {
    EXPECT_EQ(injection.Push(injection.shared_queue(), AsSpan({key}),
                             [&] { ++listing_count; }),
              Status::kOk);
  }
  EXPECT_EQ(listing_count, 1);
  EXPECT_TRUE(injection.HasAvailableWork());
  EXPECT_FALSE(shared.IsIdle());
  EXPECT_EQ(shared.DrainKeys(), Keys({1, 2}));
  EXPECT_FALSE(injection.HasAvailableWork());
  EXPECT_TRUE(shared.IsIdle());
}

TEST(InjectionQueue, FailedPushListsNothing) {
  SharedComponents shared(MakeConfig(Ordering::kFifo));
  {
    const ScopedPoolExhaustion exhaustion(shared.pool, shared.cache, 0);
    EXPECT_EQ(shared.Inject({1}), Status::kNoMemory);
  }
  shared.termination.AdvancePhase(Phase::kDraining);
  EXPECT_EQ(shared.termination.CheckIdle(), Wakeup::kAll);
  EXPECT_EQ(shared.Inject({1}), Status::kClosed);
  EXPECT_FALSE(shared.injection.HasListedQueue());
}

TEST(InjectionQueue, SlicesOfALargeQueueDoNotDelayAnotherQueue) {
  SharedComponents shared(MakeConfig(Ordering::kKey));
  ProducerQueue other(shared.pool, /*may_use_tail=*/false);
  const size_t count = shared.injection.overflow_bytes() / sizeof(uint32_t);
  ASSERT_EQ(shared.Inject(MakeKeys(1, count)), Status::kOk);
  ASSERT_EQ(shared.injection.Push(other, AsSpan({0}), [] {}), Status::kOk);
  Keys keys = shared.DrainKeys();
  EXPECT_EQ(keys.back(), count);
  EXPECT_EQ(std::erase(keys, 0), 1U);
  EXPECT_EQ(keys, MakeKeys(1, count));
}

TEST(InjectionQueue, DrainEndsAlthoughTheProducerContinues) {
  SharedComponents shared(MakeConfig(Ordering::kFifo));
  WorkToken token = shared.termination.TryAcquire();
  ASSERT_EQ(shared.Inject({1}), Status::kOk);
  const test::WaitScope scope("Drain to return");
  shared.injection.Drain(TimePoint(), [&](TaskList tasks, bool /*has_more*/) {
    EXPECT_EQ(shared.ConsumeKeys(std::move(tasks)), Keys({1}));
    EXPECT_EQ(shared.Inject({2}), Status::kOk);
  });
  shared.termination.ReleaseNested(std::move(token));
  EXPECT_EQ(shared.DrainKeys(), Keys({2}));
}

TEST(InjectionQueue, StreamStaysListedAndDelaysTheNextDrain) {
  SharedComponents shared(MakeConfig(Ordering::kFifo));
  test::RunInParallel(1, [&](uint32_t /*index*/) {
    EXPECT_EQ(shared.Inject({1}), Status::kOk);
    EXPECT_EQ(shared.Inject({2}), Status::kOk);
  });
  constexpr TimePoint kNow(1s);
  WorkToken token = shared.termination.TryAcquire();
  shared.injection.Drain(kNow, [&](TaskList tasks, bool /*has_more*/) {
    tasks.Clear(shared.cache);
  });
  shared.idle_workers.Wake(shared.termination.Release(std::move(token)));
  EXPECT_FALSE(shared.injection.IsReadyAt(kNow));
  EXPECT_TRUE(shared.injection.IsReadyAt(kNow + InjectionQueue::kStreamDelay));
  EXPECT_FALSE(shared.IsIdle());
  shared.idle_workers.Wake(shared.injection.UnlistEmptyQueues());
  EXPECT_TRUE(shared.IsIdle());
}

TEST(InjectionQueue, SourceWorkKeepsWorkersAwakeBeforeItIsReady) {
  FakeWorkSource source;
  source.ready_time = TimePoint(1s);
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  config.work_source = &source;
  const SharedComponents shared(config);
  EXPECT_TRUE(shared.injection.HasAvailableWork());
  EXPECT_FALSE(shared.injection.IsReadyAt(source.ready_time - 1ns));
  EXPECT_TRUE(shared.injection.IsReadyAt(source.ready_time));
}

}  // namespace
}  // namespace takeaway
