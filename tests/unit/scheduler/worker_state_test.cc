#include "core/scheduler/worker_state.h"

#include <gtest/gtest.h>

#include <utility>

#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

class WorkerStateTest : public testing::Test {
 public:
  using enum WorkerState::Value;

  void ExpectState(WorkerState::Value value, bool is_searching,
                   bool has_token) {
    EXPECT_EQ(state.value(), value);
    EXPECT_EQ(shared.idle_workers.CountIdleThreads(), is_searching ? 1U : 0U);
    EXPECT_EQ(shared.IsIdle(), !has_token);
  }

  SharedComponents shared{MakeConfig(Ordering::kFifo, 1)};
  WorkerState state{shared.termination, shared.idle_workers, shared.injection};
};

TEST_F(WorkerStateTest, CountsAsSearchingUntilItHasTasksToRun) {
  state.StartSearching();
  state.StartSearching();
  ExpectState(kSearching, true, false);
  ASSERT_TRUE(state.TryActivate());
  ExpectState(kAcquiring, true, true);
  state.Deactivate({});
  ExpectState(kSearching, true, false);
  ASSERT_TRUE(state.TryActivate());
  state.StopSearching();
  ExpectState(kRunning, false, true);
  state.Deactivate(shared.termination.TryAcquire());
  ExpectState(kIdle, false, false);
}

TEST_F(WorkerStateTest, SuspendedTaskKeepsATokenWhileTheWorkerIsIdle) {
  ASSERT_TRUE(state.TryActivate());
  WorkToken token = state.SuspendTask();
  state.Deactivate({});
  ExpectState(kIdle, false, true);
  state.ResumeTask(std::move(token));
  state.ResumeTask(state.SuspendTask());
  ExpectState(kRunning, false, true);
  state.Deactivate({});
  ExpectState(kIdle, false, false);
}

TEST_F(WorkerStateTest, HasOneKeepAliveAtMostAndCannotActivateAfterTheClose) {
  TerminationDetector oneshot(shared.run_state, 1, /*is_oneshot=*/true);
  shared.idle_workers.Wake(oneshot.Resume());
  WorkerState oneshot_state(oneshot, shared.idle_workers, shared.injection);
  oneshot_state.AddKeepAlive();
  oneshot_state.RemoveKeepAlive();
  EXPECT_TRUE(oneshot.is_closed());
  EXPECT_FALSE(oneshot_state.TryActivate());
}

}  // namespace
}  // namespace takeaway
