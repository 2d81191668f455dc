#include "core/containers/simd/key_kernels.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tests/unit/support/task_generator.h"

namespace takeaway {
namespace {

// Calls check(kernels, generator, tasks, random) for each instruction set, kind
// of key and size of sorting network.
template <typename Check>
void ForEachKernelInput(Check check) {
  ForEachGenerator([&](TaskGenerator& generator, Random& random) {
    for (size_t max_count = 4; max_count <= KeyKernels::kMaxSortCount;
         max_count *= 2) {
      const size_t count =
          random.IsOneIn(2) ? max_count : random.NextInRange(1, max_count);
      SCOPED_TRACE(testing::Message() << count << " tasks");
      const TaskBytes tasks = generator.Generate(count, random);
      for (const KeyKernels& kernels : KeyKernels::GetSupported()) {
        check(kernels, generator, tasks, random);
      }
    }
  });
}

TEST(KeyKernels, SortIsStable) {
  ForEachKernelInput([](const KeyKernels& kernels,
                        const TaskGenerator& generator, TaskBytes tasks,
                        Random& /*random*/) {
    const TaskBytes expected = generator.SortStably(tasks);
    TaskBytes sorted(tasks.size(), '\0');
    kernels.sort(generator.key(), generator.task_size, tasks, sorted.data());
    EXPECT_TRUE(sorted == expected);
  });
}

TEST(KeyKernels, ComputeTheRankRangeAndTheBucketIndexes) {
  ForEachKernelInput([](const KeyKernels& kernels,
                        const TaskGenerator& generator, const TaskBytes& tasks,
                        Random& random) {
    const Key key = generator.key();
    std::vector<Rank> ranks;
    for (const auto task : SplitTasks(tasks, generator.task_size)) {
      ranks.push_back(key.GetRank(&task.front()));
    }
    const RankRange range =
        kernels.find_rank_range(key, generator.task_size, tasks);
    EXPECT_EQ(range.low, std::ranges::min(ranks));
    EXPECT_EQ(range.high, std::ranges::max(ranks));

    constexpr uint32_t kOverflowIndex = 100;
    constexpr uint32_t kUnderflowIndex = 101;
    const BucketLayout layout = {
        .min_rank = ranks[0],
        .base_rank = range.low,
        .width_log2 = static_cast<uint32_t>(random.NextInRange(0, 30)),
        .overflow_index = kOverflowIndex};
    std::vector<uint32_t> expected;
    expected.reserve(ranks.size());
    for (const Rank rank : ranks) {
      expected.push_back(
          rank < layout.min_rank
              ? kUnderflowIndex
              : std::min<Rank>((rank - range.low) >> layout.width_log2,
                               kOverflowIndex));
    }
    std::vector<uint32_t> indexes(ranks.size());
    kernels.compute_bucket_indexes(key, generator.task_size, tasks, layout,
                                   kUnderflowIndex, indexes.data());
    EXPECT_EQ(indexes, expected);
  });
}

}  // namespace
}  // namespace takeaway
