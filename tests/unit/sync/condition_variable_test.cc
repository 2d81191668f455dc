#include "core/sync/condition_variable.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "tests/support/threads.h"

namespace takeaway {
namespace {

TEST(ConditionVariable, WaitReturnsFalseOnlyAfterTheDeadline) {
  const test::WaitScope scope("ConditionVariable::Wait to return false");
  Mutex mutex;
  ConditionVariable condition;
  const MutexLock lock(mutex);
  EXPECT_FALSE(condition.Wait(mutex, GetDeadline(0ns)));
  const TimePoint deadline = GetDeadline(1ms);
  while (condition.Wait(mutex, deadline)) {
  }
  EXPECT_TRUE(HasPassed(deadline));
}

// The threads increment in round-robin order, so one lost notification, or one
// that wakes only some waiters, blocks all of them.
TEST(ConditionVariable, NotifyAllWakesEveryWaiter) {
  constexpr uint32_t kThreadCount = 4;
  constexpr uint32_t kRoundCount = 50;
  Mutex mutex;
  ConditionVariable condition;
  uint32_t count = 0;
  test::RunInParallel(kThreadCount, [&](uint32_t index) {
    for (uint32_t round = 0; round < kRoundCount; ++round) {
      const MutexLock lock(mutex);
      while (count % kThreadCount != index) EXPECT_TRUE(condition.Wait(mutex));
      ++count;
      condition.NotifyAll();
    }
  });
  EXPECT_EQ(count, kThreadCount * kRoundCount);
}

}  // namespace
}  // namespace takeaway
