#include "core/executor/child_list.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <set>

#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

std::multiset<Job*> TakeChildren(ChildList& list) {
  std::multiset<Job*> children;
  while (Job* child = list.PopFront()) {
    children.insert(child);
    child->Release();
  }
  return children;
}

TEST(ChildList, AddAllMovesEachChildThatHasNotEndedOnce) {
  JobFactory factory;
  ChildList source;
  ChildList destination;
  std::multiset<Job*> expected;
  for (int index = 0; index < 7; ++index) {
    Job& child = factory.CreateJob();
    expected.insert(&child);
    (index < 2 ? destination : source).Add(AddReference(child));
  }
  destination.AddAll(source);
  EXPECT_TRUE(source.empty());
  EXPECT_EQ(TakeChildren(destination), expected);
}

TEST(ChildList, EndedChildrenDoNotAccumulateBehindLiveOnes) {
  constexpr size_t kLiveCount = 4;
  JobFactory factory;
  ChildList list;
  for (size_t index = 0; index < 100; ++index) {
    Job& child = factory.CreateJob();
    list.Add(AddReference(child));
    if (index >= kLiveCount) EndJob(child);
  }
  EXPECT_LE(TakeChildren(list).size(), 2 * (kLiveCount + 1));
}

TEST(ChildList, ASharedListHoldsItsChildrenUntilItIsDestroyed) {
  JobFactory factory;
  Job& child = factory.CreateJob();
  {
    SharedChildList shared;
    EXPECT_TRUE(shared.empty());
    shared.Modify([&](ChildList& list) { list.Add(AddReference(child)); });
    EXPECT_FALSE(shared.empty());
    EXPECT_FALSE(factory.ReleaseJob(child));
  }
  EXPECT_FALSE(IsMapped(&child));
}

}  // namespace
}  // namespace takeaway
