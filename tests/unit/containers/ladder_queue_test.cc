#include "core/containers/ladder_queue.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "tests/unit/support/priority_queue_checker.h"

namespace takeaway {
namespace {

// Each burst precedes all earlier tasks and is too large for one sort, so it
// spawns a rung. Tasks with worse keys are then added to the collapsed rungs.
TEST(LadderQueue, KeepsItsOrderWhenDecreasingRanksExhaustTheRungs) {
  for (uint64_t seed = 0; seed < 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    TaskGenerator generator = {.task_size = 128,
                               .key_type = KeyType::kI64,
                               .lowest_first = false,
                               .distribution = KeyDistribution::kAscending};
    PriorityQueueChecker checker(generator.GetKeyFormat(), generator,
                                 Guarantee::kStableOrder, random);
    int64_t max_sequence_number = 0;
    for (size_t burst = 0; burst < 6 * LadderQueue::kMaxRungCount; ++burst) {
      generator.sequence_number =
          max_sequence_number + random.NextCount(100'000);
      checker.AddTasks(checker.max_sort_count() * random.NextInRange(2, 4));
      max_sequence_number = generator.sequence_number;
      checker.PopTasks(1);
      generator.sequence_number = random.NextInRange(0, max_sequence_number);
      checker.AddTasks(random.NextCount(50));
    }
    checker.RunRandomSteps(50);
    checker.PopAll();
  }
}

TEST(LadderQueue, ApplyCutoffRemovesMostTasksPastTheCutoffAtOnce) {
  Random random(1);
  TaskGenerator generator = {.task_size = 8,
                             .key_type = KeyType::kU64,
                             .lowest_first = true,
                             .distribution = KeyDistribution::kUniform};
  BacklogFixture fixture(generator.GetKeyFormat(), 128);
  fixture.backlog->AddLocal(
      fixture.MakeList(generator.Generate(20'000, random)));
  fixture.Pop(1);
  fixture.ConsumeList(fixture.backlog->ApplyCutoff(kWorstRank / 20));
  EXPECT_LT(fixture.backlog->bytes() / generator.task_size, 2000U);
}

}  // namespace
}  // namespace takeaway
