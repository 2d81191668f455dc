// The report of a test that hangs.
#include "tests/support/watchdog.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <string>

#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

bool IsWaitListed(int line, const std::string& condition) {
  std::array<char, 8192> report{};
  std::FILE* stream = fmemopen(report.data(), report.size() - 1, "w");
  PrintWaits(stream);
  std::fclose(stream);
  return std::string(report.data())
      .contains("watchdog_test.cc:" + std::to_string(line) + ": waiting for " +
                condition + "\n");
}

TEST(Watchdog, ListsTheLocationAndConditionOfEveryThreadsWaits) {
  Counter counter;
  constexpr int kLine = __LINE__;
  const auto wait_for_count = [&](uint32_t) { counter.WaitForCount(2); };
  const auto poll = [&](uint32_t) { WAIT_UNTIL(counter.value() == 2); };
  Threads waiter(1, wait_for_count);
  Threads poller(1, poll);
  WAIT_UNTIL(IsWaitListed(kLine + 1, "a Counter to reach 2"));
  WAIT_UNTIL(IsWaitListed(kLine + 2, "counter.value() == 2"));
  counter.Increment();
  counter.Increment();
  waiter.Join();
  poller.Join();
  EXPECT_FALSE(IsWaitListed(kLine + 1, "a Counter to reach 2"));
  EXPECT_FALSE(IsWaitListed(kLine + 2, "counter.value() == 2"));
}

TEST(Watchdog, ListsACallWhoseStatusIsExpectedInAForkedChildToo) {
  const auto call = [](int line) {
    return IsWaitListed(line, "call(__LINE__)") ? TQ_OK : TQ_FAILED;
  };
  EXPECT_OK(call(__LINE__));
  RunInForkedChild([&] { EXPECT_OK(call(__LINE__)); });
}

// CMakeLists.txt runs this with a short timeout.
TEST(Watchdog, DISABLED_EndsATestThatHangs) { Counter().WaitForCount(); }

}  // namespace
}  // namespace takeaway::test
