#include "core/scheduler/worker_core.h"

#include <gtest/gtest.h>

#include <utility>

#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

TEST(WorkerCore, TokenVictimBitAndFlagChangeTogether) {
  WorkerPair pair(Ordering::kFifo);
  OwnedSlot& slot = pair.worker.slot;
  const auto expect_victim = [&](bool is_victim) {
    EXPECT_EQ(pair.IsIdle(), !is_victim);
    EXPECT_EQ(pair.idle_workers.victims().Contains(0), is_victim);
    EXPECT_EQ(slot.HasRequest(kHasNoTasks), !is_victim);
  };
  expect_victim(false);
  pair.worker.AddKeys({1}, /*published_count=*/1);
  EXPECT_FALSE(slot.Lock()->TakeTokenIfEmpty());
  expect_victim(true);
  EXPECT_EQ(pair.worker.TakeKeys(), Keys({1}));
  WorkToken token = slot.Lock()->TakeTokenIfEmpty();
  pair.idle_workers.Wake(pair.termination.Release(std::move(token)));
  expect_victim(false);
}

TEST(WorkerCore, CannotBecomeAVictimAfterTheClose) {
  WorkerPair pair(Ordering::kFifo);
  pair.termination.AdvancePhase(Phase::kDraining);
  ASSERT_EQ(pair.termination.CheckIdle(), Wakeup::kAll);
  EXPECT_FALSE(pair.worker.slot.Lock()->TryMarkHasTasks());
  EXPECT_TRUE(pair.idle_workers.victims().empty());
}

TEST(WorkerCore, PublishesTheBestTasksWithTheirHint) {
  WorkerPair pair(Ordering::kKey);
  pair.worker.AddKeys({9, 5, 7, 3}, /*published_count=*/2);
  const VictimSnapshot snapshot = pair.worker.slot.TakeSnapshot(TimePoint());
  EXPECT_TRUE(snapshot.has_steal_batch);
  EXPECT_EQ(snapshot.hint.best, 3U);
  EXPECT_EQ(snapshot.hint.worst, 5U);
  EXPECT_EQ(pair.worker.TakeKeys(), Keys({3, 5, 7, 9}));
}

TEST(WorkerCore, SharesOnlyAnOverflowOfPushes) {
  WorkerPair pair(Ordering::kKey);
  const size_t max_count = pair.injection.overflow_bytes() / sizeof(uint32_t);
  for (const size_t count : {max_count, max_count + 1}) {
    const OwnedSlot::Guard core = pair.worker.slot.Lock();
    PushKeys(core->queue(), PushRule::kByKey, MakeKeys(0, count));
    core->FlushToBacklog(/*regroup=*/false);
    EXPECT_EQ(core->queue().CountTasks(), max_count);
    EXPECT_EQ(pair.DrainKeys().size(), count == max_count ? 0 : count);
  }
}

TEST(WorkerCore, CapacityOmitsTheExcludedTasks) {
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  config.capacity = 4;
  WorkerPair pair(config);
  pair.worker.AddKeys({1, 2, 3, 4});
  EXPECT_EQ(pair.capacity.Reserve(1, 0ns), Status::kFull);
  pair.worker.slot.Lock()->PublishCounts(/*excluded_count=*/1);
  EXPECT_EQ(pair.capacity.Reserve(2, 0ns), Status::kFull);
  EXPECT_EQ(pair.capacity.Reserve(1, 0ns), Status::kOk);
}

}  // namespace
}  // namespace takeaway
