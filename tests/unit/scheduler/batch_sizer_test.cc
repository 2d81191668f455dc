#include "core/scheduler/batch_sizer.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>

#include "tests/unit/support/key_tasks.h"

namespace takeaway {
namespace {

struct SizerFixture {
  explicit SizerFixture(const SchedulerConfig& config)
      : ordering(config, config.worker_count) {}

  // Records batches that take no time, until every limit is reached.
  BatchSizer& RecordShortTasks() {
    for (int i = 0; i < 20; ++i) sizer.RecordBatch(sizer.GetBudget(), 0ns);
    return sizer;
  }

  const OrderingPolicy ordering;
  BatchSizer sizer{ordering};
};

TEST(BatchSizer, BudgetRisesFourfoldAtMostAndFallsAtOnce) {
  SizerFixture fixture(MakeConfig(Ordering::kLifo));
  BatchSizer& sizer = fixture.sizer;
  EXPECT_EQ(sizer.GetBudget(), 1U);
  sizer.RecordBatch(1, 0ns);
  EXPECT_EQ(sizer.GetBudget(), 4U);
  sizer.RecordBatch(4, 0ns);
  EXPECT_EQ(sizer.GetBudget(), 16U);
  sizer.RecordBatch(16, 16 * BatchSizer::kBatchTime);
  EXPECT_EQ(sizer.GetBudget(), 1U);
}

TEST(BatchSizer, BudgetIsTheTasksThatRunInOneBatchTime) {
  SizerFixture fixture(MakeConfig(Ordering::kLifo));
  fixture.sizer.RecordBatch(101, 2 * BatchSizer::kBatchTime);
  EXPECT_EQ(fixture.sizer.GetBudget(), 50U);
  EXPECT_EQ(fixture.sizer.GetPreferredBatchCount(), 50U);
}

TEST(BatchSizer, InterruptedBatchOfShortTasksKeepsTheBudget) {
  SizerFixture fixture(MakeConfig(Ordering::kLifo));
  BatchSizer& sizer = fixture.RecordShortTasks();
  sizer.RecordBatch(1, 0ns);
  EXPECT_EQ(sizer.GetBudget(), fixture.ordering.max_budget());
}

TEST(BatchSizer, SpanIsOneTaskUntilManyProveShortAndAfterAReset) {
  SizerFixture fixture(MakeConfig(Ordering::kLifo));
  BatchSizer& sizer = fixture.sizer;
  for (int i = 0; i < 20; ++i) sizer.RecordBatch(2, 0ns);
  EXPECT_EQ(sizer.GetSpanCount(), 1U);
  sizer.RecordBatch(1000, 0ns);
  EXPECT_EQ(sizer.GetSpanCount(), BatchSizer::kMaxSpanCount);
  sizer.ResetEstimate();
  EXPECT_EQ(sizer.GetSpanCount(), 1U);
  EXPECT_EQ(sizer.GetBudget(), 1U);
}

TEST(BatchSizer, KeepsWithinTheMaxBytesTheBatchSizeAndTheCapacity) {
  SchedulerConfig config = MakeConfig(Ordering::kLifo, 1);
  config.format.size = kMaxTaskSize;
  constexpr size_t kMaxCount = kMaxBatchBytes / kMaxTaskSize;
  EXPECT_EQ(SizerFixture(config).RecordShortTasks().GetPreferredBatchCount(),
            kMaxCount);
  EXPECT_EQ(SizerFixture(config).RecordShortTasks().GetSpanCount(), kMaxCount);
  config.batch_size = 5;
  EXPECT_EQ(SizerFixture(config).sizer.GetPreferredBatchCount(), 5U);
  EXPECT_EQ(SizerFixture(config).RecordShortTasks().GetSpanCount(), 5U);
  config.capacity = 1;
  EXPECT_EQ(SizerFixture(config).RecordShortTasks().GetBudget(), 1U);
  EXPECT_EQ(SizerFixture(config).RecordShortTasks().GetSpanCount(), 1U);
}

TEST(BatchSizer, BatchLeavesHalfOfTheTasksIfThereCanBeAThief) {
  SizerFixture single(MakeConfig(Ordering::kLifo, 1));
  EXPECT_EQ(single.RecordShortTasks().GetBatchCount(101), 101U);
  SizerFixture several(MakeConfig(Ordering::kLifo));
  const BatchSizer& sizer = several.RecordShortTasks();
  EXPECT_EQ(sizer.GetBatchCount(101), 51U);
  EXPECT_EQ(sizer.GetBatchCount(0), 1U);
  EXPECT_EQ(sizer.GetBatchCount(1'000'000), several.ordering.max_batch_count());
}

TEST(BatchSizer, PriorityBatchIsAThirdOfManyTasksUnlessItsSizeIsFixed) {
  SchedulerConfig config = MakeConfig(Ordering::kKey);
  EXPECT_EQ(SizerFixture(config).RecordShortTasks().GetBatchCount(20), 10U);
  EXPECT_EQ(SizerFixture(config).RecordShortTasks().GetBatchCount(600), 200U);
  config.batch_size = 1000;
  EXPECT_EQ(SizerFixture(config).sizer.GetBatchCount(600), 300U);
}

TEST(BatchSizer, OnlyAnAdaptiveUngroupedBatchMayFallShort) {
  SchedulerConfig config = MakeConfig(Ordering::kKey);
  EXPECT_EQ(SizerFixture(config).sizer.GetMinBatchCount(9), 5U);
  EXPECT_EQ(SizerFixture(config).sizer.GetMinBatchCount(1), 1U);
  config.batch_size = 9;
  EXPECT_EQ(SizerFixture(config).sizer.GetMinBatchCount(9), 9U);
  config.batch_size = 0;
  config.group_offset = 0;
  EXPECT_EQ(SizerFixture(config).sizer.GetMinBatchCount(9), 9U);
}

TEST(BatchSizer, GroupedBatchHasManyTasksEvenIfTheyAreSlow) {
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  config.group_offset = 0;
  SizerFixture fixture(config);
  fixture.sizer.RecordBatch(1, 1s);
  EXPECT_EQ(fixture.sizer.GetBudget(), 1U);
  EXPECT_GT(fixture.sizer.GetPreferredBatchCount(), 8U);
}

TEST(BatchSizer, SingleWorkerPublishesNothing) {
  for (const Ordering ordering : kAllOrderings) {
    EXPECT_EQ(
        SizerFixture(MakeConfig(ordering, 1)).sizer.GetStealBatchCount(10, 0),
        0U);
  }
}

TEST(BatchSizer, StealBatchGrowsWithTheIdleWorkersOnlyWithPriorities) {
  const SizerFixture keyed(MakeConfig(Ordering::kKey, 4));
  EXPECT_EQ(keyed.sizer.GetStealBatchCount(1, 0), 1U);
  EXPECT_EQ(keyed.sizer.GetStealBatchCount(10, 0), 5U);
  EXPECT_EQ(keyed.sizer.GetStealBatchCount(10, 3), 35U);
  const SizerFixture unordered(MakeConfig(Ordering::kLifo, 4));
  EXPECT_EQ(unordered.sizer.GetStealBatchCount(1000, 3), 1000U);
  EXPECT_GT(unordered.sizer.GetStealBatchCount(1, 0), 1U);
}

}  // namespace
}  // namespace takeaway
