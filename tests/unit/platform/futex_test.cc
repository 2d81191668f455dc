// A wait that fails to return is reported by the watchdog.
#include "core/platform/futex.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>

#include "core/platform/clock.h"
#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway {
namespace {

TEST(Futex, WaitReturnsIfTheWordDiffersOrTheDeadlinePasses) {
  const test::WaitScope scope("WaitOnFutex to return");
  const uint32_t word = 1;
  WaitOnFutex(&word, 0, kNoDeadline);
  const TimePoint deadline = GetDeadline(1ms);
  WaitOnFutex(&word, 1, deadline);
  EXPECT_TRUE(HasPassed(deadline));
}

TEST(Futex, WakeOneWakesOneThreadAndWakeAllWakesTheOthers) {
  constexpr uint32_t kThreadCount = 3;
  const uint32_t word = 0;
  std::atomic<uint32_t> started_count = 0;
  std::atomic<uint32_t> woken_count = 0;
  test::Threads threads(kThreadCount, [&](uint32_t /*index*/) {
    ++started_count;
    WaitOnFutex(&word, 0, kNoDeadline);
    ++woken_count;
  });
  WAIT_UNTIL(started_count == kThreadCount);
  test::WaitUntilOtherThreadsSleep();
  WakeOneOnFutex(&word);
  WAIT_UNTIL(woken_count > 0);
  test::WaitUntilOtherThreadsSleep();
  EXPECT_EQ(woken_count, 1U);
  WakeAllOnFutex(&word);
  threads.Join();
}

}  // namespace
}  // namespace takeaway
