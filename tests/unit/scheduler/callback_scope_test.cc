#include "core/scheduler/callback_scope.h"

#include <gtest/gtest.h>

#include "tests/support/threads.h"

namespace takeaway {
namespace {

TEST(CallbackScope, FindsTheInnermostScopeOfAnOwnerOnThisThreadOnly) {
  const int owner = 0;
  const int other_owner = 0;
  int context = 0;
  {
    const CallbackScope outer(&owner, &context);
    const CallbackScope other(&other_owner);
    {
      const CallbackScope inner(&owner);
      EXPECT_EQ(CallbackScope::Find(&owner), &inner);
      EXPECT_EQ(CallbackScope::Find(&other_owner), &other);
    }
    ASSERT_EQ(CallbackScope::Find(&owner), &outer);
    EXPECT_EQ(outer.context(), &context);
    test::RunInParallel(1, [&](uint32_t /*index*/) {
      EXPECT_EQ(CallbackScope::Find(&owner), nullptr);
    });
  }
  EXPECT_EQ(CallbackScope::Find(&owner), nullptr);
}

}  // namespace
}  // namespace takeaway
