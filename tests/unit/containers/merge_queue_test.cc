#include <gtest/gtest.h>

#include <cstring>

#include "tests/unit/support/priority_queue_checker.h"

namespace takeaway {
namespace {

using CompareFunction = decltype(Comparator::compare);

TaskFormat MakeComparatorFormat(size_t task_size, CompareFunction compare,
                                void* user) {
  return {task_size, Ordering::kComparator, {}, {compare, user}};
}

TEST(MergeQueue, LosesNoTaskWithAnInconsistentComparator) {
  constexpr CompareFunction kInconsistentComparators[] = {
      [](const void*, const void*, void*) { return 1; },
      [](const void* a, const void* b, void*) {
        return std::memcmp(a, b, 1) <= 0 ? 1 : -1;
      },
      [](const void*, const void*, void* random) {
        return static_cast<Random*>(random)->IsOneIn(2) ? 1 : -1;
      }};
  Random comparator_random(1);
  ForEachGenerator([&](TaskGenerator& generator, Random& random) {
    const CompareFunction compare =
        kInconsistentComparators[comparator_random.NextInRange(0, 2)];
    PriorityQueueChecker checker(
        MakeComparatorFormat(generator.task_size, compare, &comparator_random),
        generator, Guarantee::kExactlyOnce, random);
    checker.RunRandomSteps(100);
    checker.PopAll();
  });
}

// A thief that rebalances two backlogs adds the result of TakeUnsorted to both.
TEST(MergeQueue, DoesNotSortItsOwnRunsAgain) {
  constexpr size_t kLog2TaskCount = 16;
  constexpr size_t kTaskCount = size_t{1} << kLog2TaskCount;
  const auto compare = [](const void* a, const void* b, void* count) {
    ++*static_cast<size_t*>(count);
    return std::memcmp(b, a, 8);
  };
  size_t comparison_count = 0;
  BacklogFixture fixture(MakeComparatorFormat(8, compare, &comparison_count),
                         128);
  Backlog& backlog = *fixture.backlog;
  const TaskBytes tasks = Random(1).NextBytes(kTaskCount * 8);
  backlog.AddLocal(fixture.MakeList(tasks));
  backlog.Presort();
  backlog.AddLocal(backlog.TakeUnsorted());
  EXPECT_TRUE(fixture.PopAll() == SortByBytes(tasks, 8));
  EXPECT_LT(comparison_count, kTaskCount * (kLog2TaskCount + 4));
}

TEST(MergeQueue, SortsTasksThatAreTooSmallForAKey) {
  const auto compare = [](const void* a, const void* b, void* task_size) {
    return std::memcmp(b, a, *static_cast<size_t*>(task_size));
  };
  for (size_t task_size = 1; task_size < 4; ++task_size) {
    BacklogFixture fixture(MakeComparatorFormat(task_size, compare, &task_size),
                           128);
    const TaskBytes tasks = Random(task_size).NextBytes(20'000 * task_size);
    fixture.backlog->AddLocal(fixture.MakeList(tasks));
    EXPECT_TRUE(fixture.PopAll() == SortByBytes(tasks, task_size))
        << "task_size " << task_size;
  }
}

}  // namespace
}  // namespace takeaway
