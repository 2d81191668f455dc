#include "core/scheduler/task_budget.h"

#include <gtest/gtest.h>

#include "tests/unit/support/key_tasks.h"

namespace takeaway {
namespace {

TEST(TaskBudget, RevokeCountsOnlyTheTasksThatWereUsed) {
  TaskBudget budget;
  budget.Grant(10, 1);
  budget.set_remaining(7);
  EXPECT_EQ(budget.Revoke(), 3U);
  EXPECT_EQ(budget.remaining(), 0);
  EXPECT_EQ(budget.Revoke(), 0U);
  budget.Grant(5, 1);
  budget.set_remaining(4);
  EXPECT_EQ(budget.total_used(), 4U);
}

TEST(TaskBudget, SpanKeepsWithinBothLimitsAndMayOverdrawTheBudget) {
  KeyArena arena;
  LocalQueue queue(OrderingPolicy(MakeConfig(Ordering::kFifo), 2), arena.pool);
  queue.AddInjected(arena.MakeKeyList(MakeKeys(0, 8)));
  queue.FillBatch(8, 8);
  TaskBudget budget;
  budget.Grant(4, /*span_count=*/3);
  char span[8 * sizeof(uint32_t)];
  EXPECT_EQ(budget.HandOutSpan(queue, span, 2), 2U);
  EXPECT_EQ(budget.HandOutSpan(queue, span, 8), 3U);
  EXPECT_EQ(ReadKey(span), 2U);
  EXPECT_EQ(budget.remaining(), -1);
  EXPECT_EQ(budget.Revoke(), 5U);
}

}  // namespace
}  // namespace takeaway
