#include <gtest/gtest.h>

#include <utility>

#include "tests/unit/support/backlog_fixture.h"
#include "tests/unit/support/deque_checker.h"

namespace takeaway {
namespace {

TEST(LifoQueue, PopsItsNewestTasksAndSplitsItsOldest) {
  for (size_t task_size = 1; task_size <= kMaxTaskSize && !HasFailure();
       ++task_size) {
    CheckAgainstDeque(Ordering::kLifo, task_size);
  }
}

TEST(LifoQueue, PromotesTheNewestRootOnArrivalAndTheOldestOnRequest) {
  BacklogFixture fixture({1, Ordering::kLifo}, 8);
  Backlog& backlog = *fixture.backlog;
  backlog.AddLocal(fixture.MakeList("123456"));
  backlog.AddInjected(fixture.MakeList("abcd"));
  EXPECT_EQ(fixture.Pop(2), "d6");
  EXPECT_EQ(fixture.Pop(2), "54");
  backlog.PromoteOldestRoot();
  EXPECT_EQ(fixture.Pop(2), "a3");
  EXPECT_EQ(fixture.PopAll(), "21cb");
}

TEST(LifoQueue, RestoredRootsCanStillBePromoted) {
  BacklogFixture fixture({1, Ordering::kLifo}, 8);
  Backlog& backlog = *fixture.backlog;
  backlog.AddInjected(fixture.MakeList("abc"));
  EXPECT_EQ(fixture.Pop(3), "cba");
  ASSERT_TRUE(backlog.Restore(TaskBytes("21ba")));
  StealBatch batch = backlog.SplitStealBatch(1);
  EXPECT_TRUE(batch.is_fifo_fair);
  backlog.RestoreStealBatch(std::move(batch));
  backlog.PromoteOldestRoot();
  EXPECT_EQ(fixture.PopAll(), "a21b");
}

}  // namespace
}  // namespace takeaway
