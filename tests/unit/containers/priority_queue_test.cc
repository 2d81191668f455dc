// Random operations on a PriorityQueue with each of its two stores.
#include <gtest/gtest.h>

#include "tests/unit/support/priority_queue_checker.h"

namespace takeaway {
namespace {

// kExactlyOnce is checked with an exhausted pool, which may degrade the order.
void CheckEveryKindOfKey(Ordering ordering, Guarantee guarantee) {
  ForEachGenerator([&](TaskGenerator& generator, Random& random) {
    PriorityQueueChecker checker(ordering == Ordering::kKey
                                     ? generator.GetKeyFormat()
                                     : generator.GetComparatorFormat(),
                                 generator, guarantee, random);
    if (guarantee == Guarantee::kExactlyOnce) {
      checker.RunWithExhaustedPool();
    } else {
      checker.RunRandomSteps(100);
    }
    checker.PopAll();
  });
}

TEST(PriorityQueue, PopsTheBestTaskByKey) {
  CheckEveryKindOfKey(Ordering::kKey, Guarantee::kOrder);
}

TEST(PriorityQueue, PopsTheBestTaskByComparator) {
  CheckEveryKindOfKey(Ordering::kComparator, Guarantee::kOrder);
}

TEST(PriorityQueue, PopsEqualKeysOldestFirst) {
  CheckEveryKindOfKey(Ordering::kKey, Guarantee::kStableOrder);
}

TEST(PriorityQueue, WithAKeyLosesNoTaskWhenMemoryIsExhausted) {
  CheckEveryKindOfKey(Ordering::kKey, Guarantee::kExactlyOnce);
}

TEST(PriorityQueue, WithAComparatorLosesNoTaskWhenMemoryIsExhausted) {
  CheckEveryKindOfKey(Ordering::kComparator, Guarantee::kExactlyOnce);
}

}  // namespace
}  // namespace takeaway
