#include "core/base/time.h"

#include <gtest/gtest.h>

#include <cstdint>

namespace takeaway {
namespace {

TEST(Time, ToTimeoutSaturates) {
  EXPECT_EQ(ToTimeout(0), 0ns);
  EXPECT_EQ(ToTimeout(INT64_MAX - 1), kNoTimeout - 1ns);
  EXPECT_EQ(ToTimeout(uint64_t{INT64_MAX} + 1), kNoTimeout);
  EXPECT_EQ(ToTimeout(UINT64_MAX), kNoTimeout);
}

TEST(Time, AddTimeoutSaturates) {
  const TimePoint start(10ns);
  EXPECT_EQ(AddTimeout(start, 5ns), TimePoint(15ns));
  EXPECT_EQ(AddTimeout(start, kNoTimeout - 11ns), kNoDeadline - 1ns);
  EXPECT_EQ(AddTimeout(start, kNoTimeout - 9ns), kNoDeadline);
  EXPECT_EQ(AddTimeout(start, kNoTimeout), kNoDeadline);
}

TEST(Time, GetElapsedIsNeverNegative) {
  EXPECT_EQ(GetElapsed(TimePoint(3ns), TimePoint(10ns)), 7ns);
  EXPECT_EQ(GetElapsed(TimePoint(10ns), TimePoint(3ns)), 0ns);
}

}  // namespace
}  // namespace takeaway
