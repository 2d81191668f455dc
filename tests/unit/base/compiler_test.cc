#include "core/base/compiler.h"

#include <gtest/gtest.h>

#include <climits>
#include <cstdint>

namespace takeaway {
namespace {

TEST(SelectIfPositive, MatchesTheConditionalOperator) {
  const char* const text = "ab";
  for (const int sign : {INT_MIN, -1, 0, 1, INT_MAX}) {
    EXPECT_EQ(SelectIfPositive<size_t>(sign, SIZE_MAX, 7),
              sign > 0 ? SIZE_MAX : 7);
    EXPECT_EQ(SelectIfPositive(sign, text, text + 1),
              sign > 0 ? text : text + 1);
  }
}

}  // namespace
}  // namespace takeaway
