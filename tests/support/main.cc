// Runs GoogleTest, with a watchdog and a check for leaked threads and
// descriptors around every test.
#include <gtest/gtest.h>

#include "tests/support/process.h"
#include "tests/support/threads.h"
#include "tests/support/watchdog.h"

namespace takeaway::test {
namespace {

class LeakChecker : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    ResetWatchdog();
    threads_ = CountThreads();
    descriptors_ = CountDescriptors();
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    // A joined thread stays listed until the kernel has reaped it.
    WAIT_UNTIL(CountThreads() <= threads_);
    EXPECT_EQ(CountDescriptors(), descriptors_);
  }

  int64_t threads_ = 0;
  int64_t descriptors_ = 0;
};

}  // namespace
}  // namespace takeaway::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const std::jthread watchdog = takeaway::test::StartWatchdog();
  testing::UnitTest::GetInstance()->listeners().Append(
      new takeaway::test::LeakChecker);
  return RUN_ALL_TESTS();
}
