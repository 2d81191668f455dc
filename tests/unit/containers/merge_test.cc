#include "core/containers/merge.h"

#include <gtest/gtest.h>

#include <string_view>

#include "tests/unit/support/task_generator.h"

namespace takeaway {
namespace {

TEST(Merge, FindUpperBoundSkipsEqualTasks) {
  const Comparator ascending = {[](const void* a, const void* b, void*) {
    return *static_cast<const char*>(b) - *static_cast<const char*>(a);
  }};
  EXPECT_EQ(FindUpperBound(ascending, "0", "1335", 4, 1), 0U);
  EXPECT_EQ(FindUpperBound(ascending, "2", "1335", 4, 1), 1U);
  EXPECT_EQ(FindUpperBound(ascending, "3", "1335", 4, 1), 3U);
  EXPECT_EQ(FindUpperBound(ascending, "5", "1335", 4, 1), 4U);
  EXPECT_EQ(FindUpperBound(ascending, "5", "", 0, 1), 0U);
}

TEST(Merge, MergeSpansIsStableAtAnyRatioOfSizes) {
  ForEachGenerator([](TaskGenerator& generator, Random& random) {
    const TaskBytes older = generator.SortStably(
        generator.Generate(random.NextCount(300) - 1, random));
    const TaskBytes newer = generator.SortStably(
        generator.Generate(random.NextCount(300) - 1, random));
    TaskBytes merged(older.size() + newer.size(), '\0');
    MergeSpans(DynamicSize(generator.task_size), generator.key(), older, newer,
               merged.data());
    EXPECT_TRUE(merged == generator.SortStably(older + newer));
  });
}

TEST(Merge, MergeHalvesIsStable) {
  ForEachGenerator([](TaskGenerator& generator, Random& random) {
    const size_t half_count = random.NextCount(100);
    TaskBytes halves =
        generator.SortStably(generator.Generate(half_count, random));
    halves += generator.SortStably(generator.Generate(half_count, random));
    TaskBytes merged(halves.size(), '\0');
    MergeHalves(DynamicSize(generator.task_size), generator.key(),
                halves.data(), halves.size() / 2, merged.data());
    EXPECT_TRUE(merged == generator.SortStably(halves));
  });
}

TEST(Merge, MergePrefixWritesAPrefixOfTheStableMerge) {
  ForEachGenerator([](TaskGenerator& generator, Random& random) {
    const TaskBytes older =
        generator.SortStably(generator.Generate(100, random));
    const TaskBytes newer =
        generator.SortStably(generator.Generate(80, random));
    TaskBytes merged(random.NextInRange(1, 180) * generator.task_size, '\0');
    const MergeCursor next =
        MergePrefix(DynamicSize(generator.task_size), generator.key(), older,
                    newer, merged.data(), merged.size());
    const size_t merged_bytes =
        (next.older - older.data()) + (next.newer - newer.data());
    ASSERT_GT(merged_bytes, 0U);
    ASSERT_LE(merged_bytes, merged.size());
    merged.resize(merged_bytes);
    EXPECT_TRUE(generator.SortStably(older + newer).starts_with(merged));
  });
}

}  // namespace
}  // namespace takeaway
