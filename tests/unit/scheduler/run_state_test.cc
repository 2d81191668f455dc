#include "core/scheduler/run_state.h"

#include <gtest/gtest.h>

#include <optional>

namespace takeaway {
namespace {

TEST(RunState, CutoffOnlyTightensUntilTheOutcomeIsTaken) {
  RunState state;
  EXPECT_TRUE(state.TightenCutoff(kWorstRank));
  EXPECT_TRUE(state.TightenCutoff(5));
  EXPECT_FALSE(state.TightenCutoff(5));
  EXPECT_FALSE(state.TightenCutoff(6));
  EXPECT_EQ(state.cutoff(), 5U);
  EXPECT_EQ(state.TakeOutcome(), Status::kOk);
  EXPECT_EQ(state.cutoff(), std::nullopt);
  EXPECT_TRUE(state.TightenCutoff(6));
}

TEST(RunState, ReportsTheFirstFailureOnceWithItsMessage) {
  RunState state;
  state.RecordFailure(Status::kNoMemory, "first");
  state.RecordFailure(Status::kFailed, "second");
  EXPECT_EQ(state.ExplainOutcome(state.TakeOutcome()), Status::kNoMemory);
  EXPECT_STREQ(GetLastErrorBuffer().data(), "first");
  EXPECT_EQ(state.TakeOutcome(), Status::kOk);
}

TEST(RunState, FirstCancelReasonOverridesAFailure) {
  RunState state;
  state.RecordFailure(Status::kFailed, "failure");
  EXPECT_TRUE(state.Cancel(Status::kTimedOut));
  EXPECT_FALSE(state.Cancel(Status::kCancelled));
  EXPECT_EQ(state.ExplainOutcome(state.TakeOutcome()), Status::kTimedOut);
  EXPECT_STREQ(GetLastErrorBuffer().data(),
               "the run was cancelled with reason 4");
  EXPECT_FALSE(state.is_cancelled());
  EXPECT_EQ(state.failure(), Status::kOk);
}

}  // namespace
}  // namespace takeaway
