#include "core/platform/fork_generation.h"

#include <gtest/gtest.h>

#include "tests/support/process.h"

namespace takeaway {
namespace {

TEST(ForkGeneration, IsInheritedOnlyInAChildThatDidNotConstructIt) {
  ASSERT_TRUE(ForkGeneration::RegisterForkHandler());
  const ForkGeneration parent_generation;
  test::RunInForkedChild([&] {
    EXPECT_TRUE(parent_generation.is_inherited());
    EXPECT_FALSE(ForkGeneration().is_inherited());
  });
  EXPECT_FALSE(parent_generation.is_inherited());
}

}  // namespace
}  // namespace takeaway
