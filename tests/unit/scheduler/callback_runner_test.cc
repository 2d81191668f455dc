#include "core/scheduler/callback_runner.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string_view>

#include "tests/unit/support/key_tasks.h"

namespace takeaway {
namespace {

class CallbackRunnerTest : public testing::Test, public KeyArena {
 public:
  SchedulerConfig config = MakeConfig(Ordering::kFifo);
  RunState run_state;
  const CallbackRunner runner{config, run_state, pool};
  Keys dropped;
};

TEST_F(CallbackRunnerTest, ExceptionBecomesTheFailureOfTheRun) {
  runner.Invoke([] { throw std::runtime_error("test error"); });
  EXPECT_EQ(run_state.ExplainOutcome(run_state.failure()), Status::kFailed);
  EXPECT_TRUE(
      std::string_view(GetLastErrorBuffer().data()).contains("test error"));
}

TEST_F(CallbackRunnerTest, DropsEveryTaskInAScopeAlthoughEachCallThrows) {
  config.user = this;
  config.drop = [](void* task, void* user) {
    auto& self = *static_cast<CallbackRunnerTest*>(user);
    EXPECT_NE(self.runner.FindScope(), nullptr);
    self.dropped.push_back(ReadKey(task));
    throw std::runtime_error("test error");
  };
  const Keys copied = {1, 2};
  DropList drop_list = {.copied = AsSpan(copied), .list = MakeKeyList({3, 4})};
  EXPECT_EQ(runner.CallDrop(drop_list), 4U);
  EXPECT_EQ(dropped, MakeKeys(1, 4));
  EXPECT_TRUE(drop_list.empty());
  EXPECT_EQ(runner.FindScope(), nullptr);
}

TEST_F(CallbackRunnerTest, CountsAndFreesTasksWithoutADropCallback) {
  DropList drop_list = {.list = MakeKeyList(MakeKeys(0, 2000))};
  EXPECT_EQ(runner.CallDrop(drop_list), 2000U);
  EXPECT_TRUE(drop_list.empty());
}

}  // namespace
}  // namespace takeaway
