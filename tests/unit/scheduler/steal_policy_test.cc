#include "core/scheduler/steal_policy.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <utility>

#include "tests/unit/support/key_tasks.h"

namespace takeaway {
namespace {

// Each snapshot's hint covers the keys 10 to 20.
constexpr VictimSnapshot kPublishedVictim = {.has_steal_batch = true,
                                             .hint = {10, 20}};
constexpr VictimSnapshot kRunningVictim = {.hint = {10, 20}};
constexpr VictimSnapshot kAwayVictim = {.is_owner_away = true,
                                        .hint = {10, 20}};

VictimSnapshot MakeVictim(Duration time_since_refresh) {
  return {.time_since_refresh = time_since_refresh, .hint = {10, 20}};
}

class StealPolicyTest : public testing::Test {
 public:
  using enum StealAction;

  // `best_task` is as in ShouldTakeBatch. The batch has the keys 10 and 20.
  static bool ShouldTakeBatchBatch(const StealPolicy& policy,
                                   const char* best_task, bool is_stalled,
                                   bool is_fifo_fair = true) {
    KeyArena arena;
    StealBatch batch = {arena.MakeKeyList({10, 20}), is_fifo_fair};
    const bool keeps = policy.ShouldTakeBatch(batch, best_task, is_stalled);
    batch.tasks.Clear(arena.cache);
    return keeps;
  }

  const OrderingPolicy key_ordering{MakeConfig(Ordering::kKey), 2};
  const OrderingPolicy comparator_ordering{MakeConfig(Ordering::kComparator),
                                           2};
  const OrderingPolicy lifo_ordering{MakeConfig(Ordering::kLifo), 2};
  const StealPolicy keyed{key_ordering};
  const StealPolicy compared{comparator_ordering};
  const StealPolicy unordered{lifo_ordering};
};

TEST_F(StealPolicyTest, IdleThiefPrefersAPublishedBatchToAForcedSteal) {
  EXPECT_EQ(StealPolicy::DecideWhenIdle(kPublishedVictim, 1ms), kSteal);
  EXPECT_EQ(StealPolicy::DecideWhenIdle(kPublishedVictim, 0ns), kSteal);
}

TEST_F(StealPolicyTest, IdleThiefForcesOnlyAStalledOrAwayVictim) {
  EXPECT_EQ(StealPolicy::DecideWhenIdle(MakeVictim(1ms - 1ns), 1ms), kSkip);
  EXPECT_EQ(StealPolicy::DecideWhenIdle(MakeVictim(1ms), 1ms), kForceSteal);
  EXPECT_EQ(StealPolicy::DecideWhenIdle(kAwayVictim, 1ms), kForceSteal);
}

TEST_F(StealPolicyTest, VictimIsStalledFromTheBusyStallTime) {
  constexpr Duration kTime = StealPolicy::kStallTimeWhenBusy;
  EXPECT_FALSE(StealPolicy::IsStalled(MakeVictim(kTime - 1ns)));
  EXPECT_TRUE(StealPolicy::IsStalled(MakeVictim(kTime)));
}

TEST_F(StealPolicyTest, ProbeRateIsConstantInTime) {
  EXPECT_EQ(keyed.GetProbeCount(0ns), 1U);
  EXPECT_GT(keyed.GetProbeCount(1s), 1000U);
  EXPECT_NEAR(keyed.GetProbeCount(2s), 2 * keyed.GetProbeCount(1s), 2);
}

TEST_F(StealPolicyTest, ProbesWithoutPrioritiesAreRareButFindAStall) {
  EXPECT_EQ(unordered.GetProbeCount(0ns), 0U);
  EXPECT_GT(unordered.GetProbeCount(StealPolicy::kStallTimeWhenBusy / 2), 0U);
}

TEST_F(StealPolicyTest, BusyThiefStealsFromARunningVictimOnlyIfItIsAhead) {
  EXPECT_EQ(keyed.DecideWhenBusy(kPublishedVictim, AsTask(21), false, false),
            kSteal);
  EXPECT_EQ(keyed.DecideWhenBusy(kPublishedVictim, AsTask(20), false, true),
            kSkip);
  EXPECT_EQ(unordered.DecideWhenBusy(kPublishedVictim, nullptr, false, false),
            kSkip);
}

TEST_F(StealPolicyTest,
       BusyThiefStealsFromAStalledVictimUnlessItsTasksAreWorse) {
  EXPECT_EQ(keyed.DecideWhenBusy(kPublishedVictim, AsTask(10), true, false),
            kSteal);
  EXPECT_EQ(keyed.DecideWhenBusy(kPublishedVictim, AsTask(9), true, false),
            kSkip);
  EXPECT_EQ(unordered.DecideWhenBusy(kPublishedVictim, nullptr, true, false),
            kSteal);
  EXPECT_EQ(unordered.DecideWhenBusy(kRunningVictim, nullptr, true, false),
            kSkip);
}

TEST_F(StealPolicyTest, WaitNeedsAKeyOrOtherEvidenceOfBeingAhead) {
  EXPECT_EQ(keyed.DecideWhenBusy(kRunningVictim, AsTask(21), false, false),
            kWait);
  EXPECT_EQ(compared.DecideWhenBusy(kRunningVictim, AsTask(21), false, false),
            kSkip);
  EXPECT_EQ(compared.DecideWhenBusy(kRunningVictim, AsTask(21), false, true),
            kWait);
  EXPECT_EQ(compared.DecideWhenBusy(kAwayVictim, AsTask(21), false, false),
            kWait);
}

TEST_F(StealPolicyTest, VictimWithNothingToGiveIsSkipped) {
  for (const StealPolicy* policy : {&keyed, &compared}) {
    for (const bool is_stalled : {false, true}) {
      EXPECT_EQ(policy->DecideWhenBusy({}, AsTask(21), is_stalled, true),
                kSkip);
    }
    EXPECT_EQ(policy->DecideWhileWaiting({}, AsTask(21)), kSkip);
  }
}

TEST_F(StealPolicyTest, WaitEndsAtABatchAStallOrAWorseHint) {
  constexpr Duration kTime = StealPolicy::kStallTimeWhenAhead;
  EXPECT_EQ(keyed.DecideWhileWaiting(MakeVictim(kTime - 1ns), AsTask(21)),
            kWait);
  EXPECT_EQ(keyed.DecideWhileWaiting(kPublishedVictim, AsTask(21)), kSteal);
  EXPECT_EQ(keyed.DecideWhileWaiting(MakeVictim(kTime), AsTask(21)),
            kForceSteal);
  EXPECT_EQ(keyed.DecideWhileWaiting(kAwayVictim, AsTask(21)), kForceSteal);
  EXPECT_EQ(keyed.DecideWhileWaiting(kRunningVictim, AsTask(20)), kSkip);
}

TEST_F(StealPolicyTest, KeepsAllBetterTasksOrAStalledVictimsEqualOne) {
  for (const StealPolicy* policy : {&keyed, &compared}) {
    EXPECT_TRUE(
        ShouldTakeBatchBatch(*policy, AsTask(21), /*is_stalled=*/false));
    EXPECT_FALSE(
        ShouldTakeBatchBatch(*policy, AsTask(20), /*is_stalled=*/false));
    EXPECT_TRUE(ShouldTakeBatchBatch(*policy, AsTask(10), /*is_stalled=*/true));
    EXPECT_FALSE(ShouldTakeBatchBatch(*policy, AsTask(9), /*is_stalled=*/true));
  }
}

TEST_F(StealPolicyTest, WithoutPrioritiesKeepsOnlyAStalledVictimsFairBatch) {
  EXPECT_TRUE(ShouldTakeBatchBatch(unordered, nullptr, true, true));
  EXPECT_FALSE(ShouldTakeBatchBatch(unordered, nullptr, true, false));
  EXPECT_FALSE(ShouldTakeBatchBatch(unordered, nullptr, false, true));
}

TEST_F(StealPolicyTest, RebalancesALargeDifferenceToEquality) {
  constexpr size_t kMin = StealPolicy::kMinRebalanceCount;
  EXPECT_EQ(StealPolicy::GetRebalanceCount(0, kMin - 1), 0U);
  EXPECT_EQ(StealPolicy::GetRebalanceCount(0, kMin), kMin / 2);
  EXPECT_EQ(StealPolicy::GetRebalanceCount(10 * kMin, 15 * kMin), 0U);
  EXPECT_EQ(StealPolicy::GetRebalanceCount(10 * kMin, 20 * kMin), 5 * kMin);
  EXPECT_EQ(StealPolicy::GetRebalanceCount(20 * kMin, 10 * kMin), 0U);
}

}  // namespace
}  // namespace takeaway
