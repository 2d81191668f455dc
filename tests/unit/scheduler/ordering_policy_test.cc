#include "core/scheduler/ordering_policy.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>

#include "tests/unit/support/key_tasks.h"

namespace takeaway {
namespace {

OrderingPolicy MakeOrdering(Ordering ordering, uint32_t worker_count = 2,
                            uint32_t cpu_count = 64) {
  return {MakeConfig(ordering, worker_count), cpu_count};
}

TEST(OrderingPolicy, PushRuleFollowsTheOrderingUnlessTasksAreGrouped) {
  EXPECT_EQ(MakeOrdering(Ordering::kLifo).push_rule(), PushRule::kFront);
  EXPECT_EQ(MakeOrdering(Ordering::kFifo).push_rule(), PushRule::kBack);
  EXPECT_EQ(MakeOrdering(Ordering::kKey).push_rule(), PushRule::kByKey);
  EXPECT_EQ(MakeOrdering(Ordering::kComparator).push_rule(),
            PushRule::kByComparator);
  for (const Ordering ordering : kAllOrderings) {
    SchedulerConfig config = MakeConfig(ordering);
    config.group_offset = 0;
    EXPECT_EQ(OrderingPolicy(config, 2).push_rule(), PushRule::kBack);
  }
}

TEST(OrderingPolicy, InjectionIsSlicedOnlyWithPrioritiesAndSeveralWorkers) {
  for (const Ordering ordering : {Ordering::kLifo, Ordering::kFifo}) {
    EXPECT_EQ(MakeOrdering(ordering, 1).injection_rule(),
              InjectionRule::kWhole);
    EXPECT_EQ(MakeOrdering(ordering, 2).injection_rule(),
              InjectionRule::kWhole);
  }
  for (const Ordering ordering : {Ordering::kKey, Ordering::kComparator}) {
    EXPECT_EQ(MakeOrdering(ordering, 1).injection_rule(),
              InjectionRule::kExact);
    EXPECT_EQ(MakeOrdering(ordering, 2).injection_rule(),
              InjectionRule::kSliced);
  }
}

TEST(OrderingPolicy, InjectionInterruptsPushesInFifoOrderAndOtherwiseTakes) {
  for (const Ordering ordering : kAllOrderings) {
    const uint32_t request = MakeOrdering(ordering).injection_request();
    EXPECT_EQ((request & kPushRequests) != 0, ordering == Ordering::kFifo);
    EXPECT_EQ((request & kTakeRequests) != 0, ordering != Ordering::kFifo);
  }
}

TEST(OrderingPolicy, SeveralWorkersShareEveryOrderButLifo) {
  for (const Ordering ordering : kAllOrderings) {
    EXPECT_FALSE(MakeOrdering(ordering, 1).has_shared_order());
    EXPECT_EQ(MakeOrdering(ordering, 2).has_shared_order(),
              ordering != Ordering::kLifo);
  }
}

TEST(OrderingPolicy, YieldsOnlyWithPrioritiesAndMoreWorkersThanProcessors) {
  for (const Ordering ordering : kAllOrderings) {
    EXPECT_FALSE(MakeOrdering(ordering, 4, 4).yields_when_ahead());
    EXPECT_EQ(MakeOrdering(ordering, 5, 4).yields_when_ahead(),
              ordering == Ordering::kKey || ordering == Ordering::kComparator);
  }
}

TEST(OrderingPolicy, PriorityBatchShrinksOnceMoreThanTwoWorkersRunAtOnce) {
  const size_t count = MakeOrdering(Ordering::kKey, 1).max_batch_count();
  EXPECT_EQ(MakeOrdering(Ordering::kKey, 2).max_batch_count(), count);
  EXPECT_EQ(MakeOrdering(Ordering::kKey, 8, 2).max_batch_count(), count);
  EXPECT_LT(MakeOrdering(Ordering::kKey, 3).max_batch_count(), count);
  EXPECT_GT(MakeOrdering(Ordering::kLifo, 3).max_batch_count(), count);
}

TEST(OrderingPolicy, BatchSizeLimitsBatchAndBudgetButCannotExceedTheMaxBytes) {
  for (const Ordering ordering : kAllOrderings) {
    SchedulerConfig config = MakeConfig(ordering);
    EXPECT_FALSE(OrderingPolicy(config, 2).has_fixed_batch_size());
    config.batch_size = 5;
    const OrderingPolicy policy(config, 2);
    EXPECT_TRUE(policy.has_fixed_batch_size());
    EXPECT_EQ(policy.max_batch_count(), 5U);
    EXPECT_EQ(policy.max_budget(), 5U);
    config.batch_size = SIZE_MAX;
    config.format.size = kMaxTaskSize;
    EXPECT_EQ(OrderingPolicy(config, 2).max_batch_count(),
              kMaxBatchBytes / kMaxTaskSize);
  }
}

TEST(OrderingPolicy, BudgetSpansSeveralBatchesOnlyWithoutPriorities) {
  for (const Ordering ordering : kAllOrderings) {
    SchedulerConfig config = MakeConfig(ordering);
    config.format.size = kMaxTaskSize;
    const OrderingPolicy policy(config, 2);
    EXPECT_EQ(policy.max_budget() > policy.max_batch_count(),
              !policy.has_priorities());
  }
}

TEST(OrderingPolicy, BudgetsTotalAnEighthOfTheCapacityButAreNeverZero) {
  SchedulerConfig config = MakeConfig(Ordering::kFifo, 4);
  const size_t unbounded_budget = OrderingPolicy(config, 4).max_budget();
  config.capacity = 320;
  EXPECT_EQ(OrderingPolicy(config, 4).max_budget(), 10U);
  config.capacity = 1;
  EXPECT_EQ(OrderingPolicy(config, 4).max_budget(), 1U);
  config.capacity = SIZE_MAX;
  EXPECT_EQ(OrderingPolicy(config, 4).max_budget(), unbounded_budget);
}

TEST(OrderingPolicy, PrecedesIsStrict) {
  for (const Ordering ordering : {Ordering::kKey, Ordering::kComparator}) {
    const OrderingPolicy policy = MakeOrdering(ordering);
    EXPECT_TRUE(policy.Precedes(AsTask(1), AsTask(2)));
    EXPECT_FALSE(policy.Precedes(AsTask(2), AsTask(2)));
    EXPECT_FALSE(policy.Precedes(AsTask(3), AsTask(2)));
  }
}

TEST(OrderingPolicy, KeyHintIsExact) {
  const OrderingPolicy policy = MakeOrdering(Ordering::kKey);
  KeyArena arena;
  TaskList tasks = arena.MakeKeyList(MakeKeys(10, 991));  // several chunks
  const PriorityHint hint = policy.MakeHint(tasks);
  tasks.Clear(arena.cache);
  EXPECT_FALSE(policy.MayMatch(hint, AsTask(9)));
  EXPECT_TRUE(policy.MayMatch(hint, AsTask(10)));
  EXPECT_FALSE(policy.MayAllPrecede(hint, AsTask(1000)));
  EXPECT_TRUE(policy.MayAllPrecede(hint, AsTask(1001)));
}

TEST(OrderingPolicy, ComparatorHintRulesNothingOut) {
  const OrderingPolicy policy = MakeOrdering(Ordering::kComparator);
  KeyArena arena;
  TaskList tasks = arena.MakeKeyList({10, 20});
  const PriorityHint hint = policy.MakeHint(tasks);
  tasks.Clear(arena.cache);
  EXPECT_TRUE(policy.MayMatch(hint, AsTask(0)));
  EXPECT_TRUE(policy.MayAllPrecede(hint, AsTask(0)));
}

TEST(OrderingPolicy, NoneRulesOutTheWorstTaskAndUnknownAllowsAGoodOne) {
  for (const Ordering ordering : {Ordering::kKey, Ordering::kComparator}) {
    const OrderingPolicy policy = MakeOrdering(ordering);
    EXPECT_FALSE(policy.MayMatch(PriorityHint::None(), AsTask(UINT32_MAX)));
    EXPECT_FALSE(
        policy.MayAllPrecede(PriorityHint::None(), AsTask(UINT32_MAX)));
    EXPECT_TRUE(policy.MayMatch(PriorityHint::Unknown(), AsTask(0)));
    EXPECT_TRUE(policy.MayAllPrecede(PriorityHint::Unknown(), AsTask(1)));
  }
}

}  // namespace
}  // namespace takeaway
