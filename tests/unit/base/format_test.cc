#include "core/base/format.h"

#include <gtest/gtest.h>

#include <span>

namespace takeaway {
namespace {

TEST(Format, FormatToReturnsANullTerminatedString) {
  char buffer[] = "##########";
  EXPECT_EQ(FormatTo(buffer, "{}-{:03}", "id", 7), "id-007");
  EXPECT_STREQ(buffer, "id-007");
}

TEST(Format, FormatToTruncatesWithinTheBuffer) {
  char buffer[] = "######";
  EXPECT_EQ(FormatTo(std::span(buffer, 4), "{}", 123456), "123");
  EXPECT_STREQ(buffer, "123");
  EXPECT_EQ(buffer[4], '#');
  EXPECT_EQ(FormatTo(std::span(buffer, 1), "{}", 456), "");
  EXPECT_EQ(buffer[1], '2');
}

}  // namespace
}  // namespace takeaway
