#include "core/containers/priority.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "tests/unit/support/task_generator.h"

namespace takeaway {
namespace {

TEST(Key, RanksHaveTheOrderOfTheKeysWithNanLast) {
  ForEachGenerator([](TaskGenerator& generator, Random& random) {
    const Key key = generator.key();
    const TaskBytes tasks = generator.Generate(30, random);
    const auto views = SplitTasks(tasks, generator.task_size);
    for (const auto a : views) {
      ASSERT_LE(key.GetRank(&a.front()), key.max_rank());
      for (const auto b : views) {
        ASSERT_EQ(Precedes(key, &a.front(), &b.front()),
                  generator.GetReferenceRank(&a.front()) <
                      generator.GetReferenceRank(&b.front()));
      }
    }
  });
}

TEST(Comparator, LowestFirstReversesTheOrder) {
  const auto compare = [](const void* a, const void* b, void* /*user*/) {
    return *static_cast<const char*>(a) - *static_cast<const char*>(b);
  };
  for (const bool lowest_first : {false, true}) {
    const auto check_order = [&](const auto& priority) {
      EXPECT_EQ(Precedes(priority, "1", "2"), lowest_first);
      EXPECT_EQ(Precedes(priority, "2", "1"), !lowest_first);
      EXPECT_FALSE(Precedes(priority, "1", "1"));
    };
    const Comparator comparator = {.compare = compare,
                                   .lowest_first = lowest_first};
    check_order(comparator);
    comparator.Dispatch(check_order);
  }
}

TEST(Comparator, ReportsAnExceptionAndTreatsTheTasksAsEqual) {
  int exception_count = 0;
  const Comparator comparator = {
      .compare = [](const void*, const void*, void*) -> int {
        throw std::runtime_error("compare");
      },
      .on_exception = [](void* count) { ++*static_cast<int*>(count); },
      .exception_context = &exception_count};
  EXPECT_EQ(comparator.Compare("1", "2"), 0);
  EXPECT_EQ(exception_count, 1);
}

}  // namespace
}  // namespace takeaway
