#include "core/scheduler/termination_detector.h"

#include <gtest/gtest.h>

#include <utility>

#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

class TerminationDetectorTest : public testing::Test {
 public:
  RunState run_state;
  TerminationDetector detector{run_state, 1, /*is_oneshot=*/false};
};

TEST_F(TerminationDetectorTest, IsIdleExactlyWhenNoTokenExists) {
  WorkToken first = detector.TryAcquire();
  WorkToken second = detector.TryAcquire();
  detector.ReleaseNested(detector.TryAcquire());
  EXPECT_EQ(PollIdle(detector), Status::kTimedOut);
  first.Merge(std::move(second));
  EXPECT_EQ(detector.Release(std::move(first)), Wakeup::kNone);
  EXPECT_EQ(PollIdle(detector), Status::kOk);
  EXPECT_FALSE(detector.is_closed());
}

TEST_F(TerminationDetectorTest, TasksRunOnlyUntilTheLastTokenEndsTheRun) {
  EXPECT_FALSE(detector.TryAcquireToRunTasks());
  ASSERT_EQ(detector.BeginRun(), Status::kOk);
  WorkToken token = detector.TryAcquireToRunTasks();
  run_state.RecordFailure(Status::kFailed, "failure");
  EXPECT_TRUE(detector.is_run_active());
  EXPECT_EQ(detector.Release(std::move(token)), Wakeup::kRunCaller);
  EXPECT_FALSE(detector.is_run_active());
  EXPECT_EQ(detector.GetRunOutcome(), Status::kFailed);
  EXPECT_FALSE(detector.TryAcquireToRunTasks());
}

TEST_F(TerminationDetectorTest, CancelLastsUntilItIsReported) {
  EXPECT_EQ(detector.Resume(), Wakeup::kAll);
  EXPECT_EQ(detector.Cancel(Status::kCancelled), Status::kOk);
  EXPECT_EQ(detector.Cancel(Status::kFailed), Status::kPending);
  EXPECT_EQ(detector.CheckIdle(), Wakeup::kNone);
  EXPECT_TRUE(detector.is_dropping_tasks());
  EXPECT_EQ(PollIdle(detector), Status::kCancelled);
  EXPECT_FALSE(detector.is_dropping_tasks() || detector.is_suspended());
}

TEST_F(TerminationDetectorTest, DrainClosesAtTheLastTokenAndRefusesNewOnes) {
  WorkToken token = detector.TryAcquire();
  detector.AdvancePhase(Phase::kDraining);
  EXPECT_EQ(detector.CheckIdle(), Wakeup::kNone);
  EXPECT_FALSE(detector.TryAddKeepAlive());
  EXPECT_EQ(detector.Release(std::move(token)), Wakeup::kAll);
  EXPECT_FALSE(detector.TryAcquire());
  EXPECT_EQ(detector.BeginRun(), Status::kClosed);
  EXPECT_EQ(detector.TightenCutoff(1), Status::kClosed);
}

TEST_F(TerminationDetectorTest, DiscardIsFinalAndIsReportedOnce) {
  detector.AdvancePhase(Phase::kDiscarding);
  detector.AdvancePhase(Phase::kDraining);
  EXPECT_EQ(detector.CheckIdle(), Wakeup::kAll);
  EXPECT_EQ(PollIdle(detector), Status::kCancelled);
  EXPECT_EQ(PollIdle(detector), Status::kClosed);
}

TEST_F(TerminationDetectorTest, OneshotClosesWithItsLastKeepAlive) {
  TerminationDetector oneshot(run_state, 1, /*is_oneshot=*/true);
  ASSERT_TRUE(oneshot.TryAddKeepAlive());
  EXPECT_EQ(oneshot.RemoveKeepAlive(), Wakeup::kNone);
  EXPECT_EQ(oneshot.RemoveKeepAlive(), Wakeup::kAll);
  EXPECT_TRUE(oneshot.is_closed());
}

TEST_F(TerminationDetectorTest, WaitClosedAlsoWaitsForTheThreads) {
  ASSERT_TRUE(detector.TryAddThreads(1));
  detector.AdvancePhase(Phase::kDraining);
  EXPECT_EQ(detector.CheckIdle(), Wakeup::kAll);
  EXPECT_EQ(detector.WaitClosed(TimePoint(), Phase::kOpen), Status::kPending);
  EXPECT_EQ(detector.WaitClosed(TimePoint(), Phase::kDraining),
            Status::kTimedOut);
  detector.RemoveThread();
  EXPECT_EQ(detector.WaitClosed(TimePoint(), Phase::kDraining), Status::kOk);
  EXPECT_FALSE(detector.TryAddThreads(1));
}

}  // namespace
}  // namespace takeaway
