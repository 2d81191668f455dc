// Generates tasks whose keys follow difficult distributions, and computes their
// order without the library.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_GENERATOR_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_GENERATOR_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

#include "core/containers/priority.h"
#include "core/containers/task_format.h"
#include "core/containers/task_size.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/task_bytes.h"

namespace takeaway {

enum class KeyDistribution : uint8_t {
  kEqual,
  kFewDistinct,
  kAscending,
  kDescending,
  kSawtooth,
  kClustered,
  kLogUniform,
  kExtremes,
  kUniform,
};
inline constexpr size_t kKeyDistributionCount = 9;

// NOLINTNEXTLINE(google-runtime-float): it must hold every key type exactly.
using WideKey = long double;
static_assert(std::numeric_limits<WideKey>::digits >= 64);

// Whether the key is NaN, then its value. The least runs first.
using ReferenceRank = std::pair<bool, WideKey>;

struct TaskGenerator {
  Key key() const { return {key_type, key_offset, lowest_first}; }

  TaskFormat GetKeyFormat() const { return {task_size, Ordering::kKey, key()}; }

  // The result refers to this generator.
  TaskFormat GetComparatorFormat() {
    const auto compare = [](const void* a, const void* b, void* user) {
      const auto& self = *static_cast<TaskGenerator*>(user);
      return self.GetReferenceRank(a) < self.GetReferenceRank(b) ? 1 : 0;
    };
    return {task_size, Ordering::kComparator, {}, {compare, this}};
  }

  TaskBytes Generate(size_t count, Random& random) {
    TaskBytes tasks = random.NextBytes(count * task_size);
    for (size_t offset = key_offset; offset < tasks.size();
         offset += task_size) {
      DispatchOnKeyType([&](auto value) {
        value = GenerateKey<decltype(value)>(random);
        std::memcpy(&tasks[offset], &value, sizeof(value));
      });
    }
    return tasks;
  }

  ReferenceRank GetReferenceRank(const void* task) const {
    WideKey widened = 0;
    DispatchOnKeyType([&](auto value) {
      std::memcpy(&value, static_cast<const char*>(task) + key_offset,
                  sizeof(value));
      widened = value;
    });
    if (std::isnan(widened)) return {true, 0};
    return {false, lowest_first ? widened : -widened};
  }

  TaskBytes SortStably(const TaskBytes& tasks) const {
    std::vector<std::pair<ReferenceRank, size_t>> order;
    for (size_t offset = 0; offset < tasks.size(); offset += task_size) {
      order.emplace_back(GetReferenceRank(&tasks[offset]), offset);
    }
    std::sort(order.begin(), order.end());
    TaskBytes sorted;
    for (const auto& [rank, offset] : order)
      sorted.append(tasks, offset, task_size);
    return sorted;
  }

  // Calls `body` with a zero of the key's type.
  template <typename Body>
  void DispatchOnKeyType(Body body) const {
    if (key_type == KeyType::kU32) body(uint32_t{});
    if (key_type == KeyType::kU64) body(uint64_t{});
    if (key_type == KeyType::kI32) body(int32_t{});
    if (key_type == KeyType::kI64) body(int64_t{});
    if (key_type == KeyType::kF32) body(float{});
    if (key_type == KeyType::kF64) body(double{});
  }

  template <typename T>
  T GenerateKey(Random& random) {
    using Limits = std::numeric_limits<T>;
    const int64_t index = ++sequence_number;
    const int64_t pair_index = index / 2;
    const int64_t period_index = index / 700;
    uint64_t bits = random.NextBits();
    switch (distribution) {
      case KeyDistribution::kEqual:
        return 7;
      case KeyDistribution::kFewDistinct:
        return static_cast<T>(bits % 5);
      case KeyDistribution::kAscending:
        return static_cast<T>(pair_index - 500);
      case KeyDistribution::kDescending:
        return static_cast<T>(500 - 3 * index);
      case KeyDistribution::kSawtooth:
        return static_cast<T>(index % 700 * 1000 + period_index);
      case KeyDistribution::kExtremes: {
        const T extremes[] = {Limits::lowest(),
                              Limits::lowest() + 1,
                              Limits::max() - 1,
                              Limits::max(),
                              Limits::denorm_min(),
                              Limits::infinity(),
                              -Limits::infinity(),
                              Limits::quiet_NaN(),
                              -Limits::quiet_NaN(),
                              T{0},
                              -T{0},
                              static_cast<T>(-1)};
        return extremes[bits % std::size(extremes)];
      }
      case KeyDistribution::kClustered:
        bits = bits % 4 * 0x4F1B'BCDC'BFA5'3E0B + random.NextCount(100'000);
        break;
      case KeyDistribution::kLogUniform:
        bits >>= random.NextInRange(0, 63);
        break;
      case KeyDistribution::kUniform:
        break;
    }
    T value;
    std::memcpy(&value, &bits, sizeof(value));
    return value;
  }

  size_t task_size;
  KeyType key_type;
  size_t key_offset;
  bool lowest_first;
  KeyDistribution distribution;
  int64_t sequence_number = 0;  // The input of the monotonic distributions.
};

// Prefers the sizes that have specialised copy loops, and their neighbours.
inline size_t ChooseTaskSize(size_t min_size, Random& random) {
  constexpr size_t kSizes[] = {1, 2, 3, 4, 7, 8, 12, 16, 24, 32, 33, 255, 256};
  if (random.IsOneIn(3)) return random.NextInRange(min_size, kMaxTaskSize);
  return std::max(min_size,
                  kSizes[random.NextInRange(0, std::size(kSizes) - 1)]);
}

// Calls body(generator, random) for every key type, direction and distribution,
// until the test fails.
template <typename Body>
void ForEachGenerator(Body body) {
  uint64_t seed = 0;
  for (const KeyType type : {KeyType::kU32, KeyType::kU64, KeyType::kI32,
                             KeyType::kI64, KeyType::kF32, KeyType::kF64}) {
    for (size_t index = 0; index < 2 * kKeyDistributionCount; ++index) {
      if (testing::Test::HasFailure()) return;
      Random random(++seed);
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      const size_t task_size = ChooseTaskSize(GetKeyBytes(type), random);
      TaskGenerator generator = {
          .task_size = task_size,
          .key_type = type,
          .key_offset = random.NextInRange(0, task_size - GetKeyBytes(type)),
          .lowest_first = index % 2 == 1,
          .distribution = static_cast<KeyDistribution>(index / 2)};
      body(generator, random);
    }
  }
}

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_GENERATOR_H_
