// The models check the memory orderings.
#include "core/sync/atomic.h"

#include <gtest/gtest.h>

#include <cstdint>

namespace takeaway {
namespace {

TEST(Atomic, EachReadModifyWriteReturnsThePreviousValue) {
  Atomic<uint32_t> word;
  EXPECT_EQ(word.Exchange(5, kAcqRel), 0U);
  EXPECT_EQ(word.FetchAdd(3, kRelease), 5U);
  EXPECT_EQ(word.FetchSub(2, kAcquire), 8U);
  EXPECT_EQ(word.FetchOr(3, kRelaxed), 6U);
  EXPECT_EQ(word.FetchAnd(12, kRelaxed), 7U);
  EXPECT_EQ(word.Load(kAcquire), 4U);
}

TEST(Atomic, FailedCompareExchangeUpdatesTheExpectedValue) {
  Atomic<uint32_t> word(1);
  uint32_t expected = 0;
  EXPECT_FALSE(word.CompareExchange(expected, 2, kAcqRel));
  EXPECT_EQ(expected, 1U);
  EXPECT_TRUE(word.CompareExchange(expected, 2, kAcqRel));
  EXPECT_EQ(word.Load(kRelaxed), 2U);
}

}  // namespace
}  // namespace takeaway
