#include "core/base/text.h"

#include <gtest/gtest.h>

#include <string>

namespace takeaway {
namespace {

TEST(Text, TruncateUtf8EndsBetweenCharacters) {
  EXPECT_EQ(TruncateUtf8("abc", 5), "abc");
  EXPECT_EQ(TruncateUtf8("abc", 2), "ab");
  EXPECT_EQ(TruncateUtf8("a€b", 3), "a");
  EXPECT_EQ(TruncateUtf8("a€b", 4), "a€");
  EXPECT_EQ(TruncateUtf8("😀", 3), "");
}

TEST(Text, EscapeJsonEscapesOnlyWhatJsonForbids) {
  EXPECT_EQ(EscapeJson("a\"\\\n\x1F"), "a\\u0022\\u005c\\u000a\\u001f");
  EXPECT_EQ(EscapeJson({"\0", 1}), "\\u0000");
  const std::string valid = "{} /é€😀\u0800\uD7FF\U00010000\U0010FFFF";
  EXPECT_EQ(EscapeJson(valid), valid);
}

TEST(Text, EscapeJsonReplacesEachByteOfInvalidUtf8) {
  for (const std::string invalid :
       {"\x80", "\xFF", "\xC3", "\xE2\x82", "\xC1\xBF", "\xE0\x9F\xBF",
        "\xED\xA0\x80", "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80"}) {
    std::string expected;
    for (size_t i = 0; i < invalid.size(); ++i) expected += "\\ufffd";
    EXPECT_EQ(EscapeJson(invalid), expected);
    EXPECT_EQ(EscapeJson(invalid + "z"), expected + "z");
  }
}

}  // namespace
}  // namespace takeaway
