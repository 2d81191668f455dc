#include "core/platform/clock.h"

#include <gtest/gtest.h>

namespace takeaway {
namespace {

TEST(Clock, SleepForLastsAtLeastItsDuration) {
  const TimePoint deadline = GetDeadline(2ms);
  SleepFor(2ms);
  EXPECT_TRUE(HasPassed(deadline));
}

TEST(Clock, GetDeadlineAddsTheTimeoutToTheCurrentTime) {
  const TimePoint start = ReadClock();
  const TimePoint deadline = GetDeadline(24h);
  EXPECT_GE(deadline, start + 24h);
  EXPECT_LE(deadline, ReadClock() + 24h);
  EXPECT_FALSE(HasPassed(deadline));
}

TEST(Clock, ZeroTimeoutHasPassedAndNoTimeoutNeverDoes) {
  EXPECT_TRUE(HasPassed(GetDeadline(0ns)));
  EXPECT_EQ(GetDeadline(kNoTimeout), kNoDeadline);
  EXPECT_FALSE(HasPassed(kNoDeadline));
}

}  // namespace
}  // namespace takeaway
