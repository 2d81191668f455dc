#include "core/metrics/stopwatch.h"

#include <gtest/gtest.h>

#include <cstdint>

namespace takeaway {
namespace {

TEST(Stopwatch, SumsItsIntervals) {
  Stopwatch stopwatch;
  EXPECT_EQ(stopwatch.ReadNanoseconds(), 0U);
  stopwatch.Start(TimePoint(100ns));
  stopwatch.Stop(TimePoint(130ns));
  stopwatch.Start(TimePoint(500ns));
  stopwatch.Stop(TimePoint(507ns));
  EXPECT_EQ(stopwatch.ReadNanoseconds(), 37U);
}

TEST(Stopwatch, IgnoresARepeatedStartOrStop) {
  Stopwatch stopwatch;
  stopwatch.Stop(TimePoint(50ns));
  stopwatch.Start(TimePoint(100ns));
  stopwatch.Start(TimePoint(110ns));
  stopwatch.Stop(TimePoint(130ns));
  stopwatch.Stop(TimePoint(200ns));
  EXPECT_EQ(stopwatch.ReadNanoseconds(), 30U);
}

TEST(Stopwatch, IncludesTheOpenIntervalAndNeverDecreases) {
  Stopwatch stopwatch;
  const TimePoint start = ReadClock() - 1ms;
  stopwatch.Start(start);
  const uint64_t running_total = stopwatch.ReadNanoseconds();
  EXPECT_GE(ToTimeout(running_total), 1ms);
  EXPECT_LE(ToTimeout(running_total), ReadClock() - start);
  stopwatch.Stop(start + 1ns);
  EXPECT_EQ(stopwatch.ReadNanoseconds(), running_total);
}

}  // namespace
}  // namespace takeaway
