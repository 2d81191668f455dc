#include "core/scheduler/thread_pool.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>

#include "tests/support/watchdog.h"
#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

class ThreadPoolTest : public testing::Test {
 public:
  using Logs = std::array<std::string, 3>;

  auto Start(uint32_t first_index) {
    const auto result = pool.Start(
        first_index, [this](uint32_t index) { logs[index] += "body "; });
    pool.Join();
    return result;
  }

  const test::WaitScope scope{"the pool's threads to start and exit"};
  Logs logs;  // one for each thread
  ThreadConfig config = {.on_start =
                             [](uint32_t index, void* user) {
                               (*static_cast<Logs*>(user))[index] += "start ";
                             },
                         .on_stop =
                             [](uint32_t index, void* user) {
                               (*static_cast<Logs*>(user))[index] += "stop";
                             },
                         .user = &logs};
  SharedComponents shared{{.format = {sizeof(uint32_t)}, .threads = config}};
  ThreadPool pool{config, 3, shared.termination, shared.callbacks};
};

TEST_F(ThreadPoolTest, RunsTheBodyBetweenTheHooksFromTheFirstIndex) {
  EXPECT_TRUE(Start(/*first_index=*/1));
  EXPECT_EQ(logs, (Logs{"", "start body stop", "start body stop"}));
}

TEST_F(ThreadPoolTest, FailedStartCallsNothingAndCanBeRetried) {
  config.options.stack_bytes = SIZE_MAX / 4;
  EXPECT_FALSE(Start(0));
  EXPECT_EQ(logs, Logs());
  config.options.stack_bytes = 0;
  EXPECT_TRUE(Start(0));
  EXPECT_EQ(logs[0], "start body stop");
}

TEST_F(ThreadPoolTest, CallsNothingOnceTheSchedulerHasClosed) {
  shared.termination.AdvancePhase(Phase::kDraining);
  ASSERT_EQ(shared.termination.CheckIdle(), Wakeup::kAll);
  EXPECT_TRUE(Start(0));
  EXPECT_EQ(logs, Logs());
}

}  // namespace
}  // namespace takeaway
