#include "core/sync/atomic_bitset.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <vector>

#include "tests/unit/support/random.h"

namespace takeaway {
namespace {

TEST(AtomicBitset, MatchesASortedSet) {
  for (const uint32_t size : {1U, 63U, 64U, 65U, AtomicBitset::kMaxSize}) {
    SCOPED_TRACE(testing::Message() << "size " << size);
    Random random(size);
    AtomicBitset bitset(size);
    std::set<uint32_t> model;
    for (int step = 0; step < 1000; ++step) {
      const uint32_t index = size - random.NextCount(size);
      if (random.IsOneIn(2)) {
        bitset.Insert(index);
        model.insert(index);
      } else {
        ASSERT_EQ(bitset.Remove(index), model.erase(index) == 1);
      }
      ASSERT_EQ(bitset.Contains(index), model.contains(index));
      ASSERT_EQ(bitset.CountMembers(), model.size());
      ASSERT_EQ(bitset.empty(), model.empty());
      const uint32_t start = random.NextInRange(0, size);
      const auto next = model.lower_bound(start);
      ASSERT_EQ(bitset.FindFirst(start).value_or(size),
                next == model.end() ? size : *next);
    }
    std::vector<uint32_t> visited;
    bitset.ForEach([&](uint32_t index) { visited.push_back(index); });
    EXPECT_EQ(visited, std::vector(model.begin(), model.end()));

    std::vector<uint32_t> expected(model.upper_bound(size / 2), model.end());
    expected.insert(expected.end(), model.begin(), model.upper_bound(size / 2));
    visited.clear();
    bitset.ForEachAfter(size / 2, [&](uint32_t index) {
      visited.push_back(index);
      return true;
    });
    EXPECT_EQ(visited, expected);
  }
}

TEST(AtomicBitset, ForEachAfterStopsWhenTheVisitorReturnsFalse) {
  AtomicBitset bitset(8);
  for (const uint32_t index : {1, 3, 5, 7}) bitset.Insert(index);
  for (const size_t max_count : {1, 3}) {
    size_t visit_count = 0;
    bitset.ForEachAfter(
        3, [&](uint32_t /*index*/) { return ++visit_count < max_count; });
    EXPECT_EQ(visit_count, max_count);
  }
}

}  // namespace
}  // namespace takeaway
