#include "core/scheduler/local_queue.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "tests/unit/support/key_tasks.h"
#include "tests/unit/support/pool_exhaustion.h"

namespace takeaway {
namespace {

struct QueueFixture : KeyArena {
  explicit QueueFixture(const SchedulerConfig& config)
      : ordering(config, config.worker_count) {}
  ~QueueFixture() { PopAllKeys(queue); }

  void Push(const Keys& keys) { PushKeys(queue, ordering.push_rule(), keys); }
  void PushAndFill(const Keys& keys, size_t batch_count) {
    Push(keys);
    queue.FlushToBacklog(/*regroup=*/true);
    queue.FillBatch(batch_count, batch_count);
  }

  const OrderingPolicy ordering;
  LocalQueue queue{ordering, pool};
};

constexpr uint32_t kFilledCount = 4 * kLargeBatchCount;
constexpr uint32_t kLastFilledKey = 10 * (kFilledCount - 1);

// Returns those of `keys` that join a large batch of the keys 0, 10, 20...
Keys GetKeysThatJoinBatch(Ordering ordering, uint32_t worker_count,
                          const Keys& keys) {
  QueueFixture fixture(MakeConfig(ordering, worker_count));
  Keys batch = MakeKeys(0, kFilledCount);
  for (uint32_t& key : batch) key *= 10;
  fixture.PushAndFill(batch, kFilledCount);
  fixture.Push(keys);
  batch = PopBatch(fixture.queue);
  EXPECT_TRUE(std::ranges::is_sorted(batch));
  std::erase_if(batch, [](uint32_t key) { return key % 10 == 0; });
  return batch;
}

TEST(LocalQueue, KeepsItsOrderWhenPushesOverflowTheBatch) {
  for (const Ordering ordering : kAllOrderings) {
    QueueFixture fixture(MakeConfig(ordering, 1));
    Keys keys = MakeKeys(0, 10'000);
    std::ranges::reverse(keys);
    fixture.PushAndFill({keys.begin(), keys.begin() + 4}, 4);
    fixture.Push({keys.begin() + 4, keys.end()});
    EXPECT_EQ(fixture.queue.CountTasks(), keys.size());
    if (ordering != Ordering::kFifo) std::ranges::reverse(keys);
    EXPECT_EQ(PopAllKeys(fixture.queue), keys);
  }
}

TEST(LocalQueue, AmongSeveralWorkersAKeyMustPrecedeHalfOfALargeBatch) {
  const Keys keys = {kLastFilledKey + 1, kLastFilledKey - 1, 11};
  EXPECT_EQ(GetKeysThatJoinBatch(Ordering::kKey, 1, keys),
            Keys({11, kLastFilledKey - 1}));
  EXPECT_EQ(GetKeysThatJoinBatch(Ordering::kKey, 2, keys), Keys({11}));
}

TEST(LocalQueue, AmongSeveralWorkersStopsComparingUnlessAnEarlyPushJoins) {
  Keys keys(1 + kLargeBatchCount, kLastFilledKey + 1);
  keys.push_back(21);
  EXPECT_EQ(GetKeysThatJoinBatch(Ordering::kComparator, 1, keys), Keys({21}));
  EXPECT_EQ(GetKeysThatJoinBatch(Ordering::kComparator, 2, keys), Keys());
  keys.front() = 11;
  EXPECT_EQ(GetKeysThatJoinBatch(Ordering::kComparator, 2, keys),
            Keys({11, 21}));
}

TEST(LocalQueue, EveryPushJoinsASmallBatchOnlyIfTheBacklogIsEmpty) {
  for (const Ordering ordering : {Ordering::kKey, Ordering::kComparator}) {
    for (const size_t batch_count : {1, 2}) {
      QueueFixture fixture(MakeConfig(ordering));
      fixture.PushAndFill({1, 2}, batch_count);
      fixture.queue.OpenBatchIfBacklogIsEmpty();
      fixture.Push({9});
      EXPECT_EQ(PopBatch(fixture.queue),
                batch_count == 1 ? Keys({1}) : Keys({1, 2, 9}));
    }
  }
}

TEST(LocalQueue, SpanEndsWithItsGroup) {
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  config.group_offset = 0;
  QueueFixture fixture(config);
  fixture.PushAndFill({7, 3, 7, 3, 7}, 5);
  Keys span(5);
  span.resize(fixture.queue.PopSpan(AsBuffer(span[0]), span.size()));
  EXPECT_EQ(span, Keys({7, 7, 7}));
}

TEST(LocalQueue, CutoffDropsExactlyTheTasksAtOrPastIt) {
  QueueFixture fixture(MakeConfig(Ordering::kKey));
  fixture.PushAndFill(MakeKeys(0, 10), 1);
  fixture.queue.FlushToBacklog(/*regroup=*/true);
  char buffer[64];
  DropList drop_list = {buffer};
  fixture.queue.ApplyCutoff(4, drop_list);
  fixture.queue.FillBatch(10, 10);
  fixture.queue.DropPastCutoff(drop_list);
  Keys dropped = fixture.ConsumeKeys(std::move(drop_list.list));
  dropped.append_range(ReadKeys(drop_list.copied));
  std::ranges::sort(dropped);
  EXPECT_EQ(dropped, MakeKeys(4, 6));
  EXPECT_EQ(PopBatch(fixture.queue), MakeKeys(0, 4));
}

TEST(LocalQueue, SplitEvenlyTakesFromBothEndsOfTheBacklog) {
  QueueFixture fixture(MakeConfig(Ordering::kFifo));
  const size_t chunk_key_count = fixture.GetChunkKeyCount();
  const size_t count = 20 * chunk_key_count;
  fixture.queue.AddInjected(fixture.MakeKeyList(MakeKeys(0, count)));
  const Keys removed =
      fixture.ConsumeKeys(fixture.queue.SplitEvenly(count / 2));
  ASSERT_NEAR(removed.size(), 10 * chunk_key_count, chunk_key_count);
  EXPECT_LT(removed.front(), count / 4);
  EXPECT_GT(removed.back(), 3 * count / 4);
  EXPECT_EQ(fixture.queue.CountTasks(), count - removed.size());
}

TEST(LocalQueue, SyncCountReportsPushesAndPopsButNotTransfers) {
  QueueFixture fixture(MakeConfig(Ordering::kFifo));
  fixture.PushAndFill({1, 2, 3}, 2);
  EXPECT_EQ(fixture.queue.SyncCount(0), 3);
  fixture.queue.AddStolen(fixture.MakeKeyList({4, 5}));
  fixture.ConsumeKeys(fixture.queue.SplitStealBatch(1).tasks);
  EXPECT_EQ(fixture.queue.SyncCount(0), 0);
  PopBatch(fixture.queue);
  EXPECT_EQ(fixture.queue.SyncCount(/*excluded_count=*/1), -3);
}

TEST(LocalQueue, WithoutMemoryAPushAddsNothingAndOneTaskCanStillMove) {
  QueueFixture fixture(MakeConfig(Ordering::kFifo));
  fixture.queue.AddInjected(fixture.MakeKeyList({1, 2}));
  LocalQueue thief(fixture.ordering, fixture.pool);
  const ScopedPoolExhaustion exhaustion(fixture.pool, fixture.cache, 0);
  EXPECT_FALSE(TryPushKey<PushRule::kBack>(thief, 3));
  ASSERT_TRUE(thief.empty());
  thief.TakeOneFrom(fixture.queue);
  EXPECT_EQ(PopBatch(thief), Keys({1}));
}

}  // namespace
}  // namespace takeaway
