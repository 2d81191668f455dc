#include "core/scheduler/capacity_limiter.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "tests/support/threads.h"

namespace takeaway {
namespace {

TEST(CapacityLimiter, ReservesAllOrNothingAndCountsPushesPastTheCapacity) {
  CapacityLimiter limiter(4);
  EXPECT_EQ(limiter.Reserve(3, 0ns), Status::kOk);
  EXPECT_EQ(limiter.Reserve(2, 100us), Status::kFull);
  EXPECT_EQ(limiter.Reserve(1, 0ns), Status::kOk);
  limiter.AdjustCount(2);
  limiter.AdjustCount(-2);
  EXPECT_EQ(limiter.Reserve(1, 0ns), Status::kFull);
  limiter.AdjustCount(-4);
  EXPECT_EQ(limiter.Reserve(4, 0ns), Status::kOk);
}

TEST(CapacityLimiter, NegativeCountIsNotFull) {
  CapacityLimiter limiter(1);
  limiter.AdjustCount(-5);
  EXPECT_EQ(limiter.Reserve(1, 0ns), Status::kOk);
}

TEST(CapacityLimiter, WakesAWaiterAtEveryDecrementAndAtTheClose) {
  constexpr uint64_t kRoundCount = 200;
  CapacityLimiter limiter(1);
  test::Counter reservations;
  test::Threads submitter(1, [&](uint32_t /*index*/) {
    while (limiter.Reserve(1, kNoTimeout) == Status::kOk)
      reservations.Increment();
  });
  for (uint64_t round = 1; round <= kRoundCount; ++round) {
    if (round > 1) limiter.AdjustCount(-1);
    reservations.WaitForCount(round);
  }
  limiter.Close();
  submitter.Join();
  EXPECT_EQ(reservations.value(), kRoundCount);
}

}  // namespace
}  // namespace takeaway
