#include "core/scheduler/call_guard.h"

#include <gtest/gtest.h>

#include <optional>

#include "tests/support/watchdog.h"
#include "tests/unit/support/yield_hook.h"

namespace takeaway {
namespace {

TEST(CallGuard, WaitContinuesUntilTheLastGuardIsDestroyed) {
  ActiveCalls calls;
  std::optional<CallGuard> guard(calls);
  {
    const CallGuard other_guard(calls);
  }
  SetYieldHook([&] { guard.reset(); });
  const test::WaitScope scope("WaitUntilNone to return");
  calls.WaitUntilNone();
  EXPECT_FALSE(guard.has_value());
  SetYieldHook(nullptr);
}

}  // namespace
}  // namespace takeaway
