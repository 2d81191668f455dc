#include <gtest/gtest.h>

#include "tests/unit/support/backlog_fixture.h"
#include "tests/unit/support/deque_checker.h"

namespace takeaway {
namespace {

TEST(FifoQueue, PopsAndSplitsItsOldestTasks) {
  for (size_t task_size = 1; task_size <= kMaxTaskSize && !HasFailure();
       ++task_size) {
    CheckAgainstDeque(Ordering::kFifo, task_size);
  }
}

TEST(FifoQueue, PopsStolenTasksFirstAndInjectedTasksLast) {
  BacklogFixture fixture({1, Ordering::kFifo}, 8);
  fixture.backlog->AddLocal(fixture.MakeList("cd"));
  fixture.backlog->AddInjected(fixture.MakeList("ef"));
  fixture.backlog->AddStolen(fixture.MakeList("ab"));
  EXPECT_EQ(fixture.PopAll(), "abcdef");
}

}  // namespace
}  // namespace takeaway
