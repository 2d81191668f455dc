#include "core/platform/pages.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace takeaway {
namespace {

TEST(Pages, AreZeroedAndWritable) {
  constexpr size_t kBytes = 10'000;
  for (int round = 0; round < 2; ++round) {
    char* const pages = static_cast<char*>(MapPages(kBytes));
    ASSERT_NE(pages, nullptr);
    EXPECT_EQ(std::string_view(pages, kBytes), std::string(kBytes, '\0'));
    std::memset(pages, 0xFF, kBytes);
    UnmapPages(pages, kBytes);
  }
}

TEST(Pages, MapPagesReturnsNullForMoreThanTheAddressSpace) {
  EXPECT_EQ(MapPages(SIZE_MAX / 2), nullptr);
}

}  // namespace
}  // namespace takeaway
