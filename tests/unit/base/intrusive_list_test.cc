#include "core/base/intrusive_list.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "tests/unit/support/random.h"

namespace takeaway {
namespace {

struct SecondListTag;
struct ListNode : ListLinks<ListNode>, ListLinks<ListNode, SecondListTag> {};

TEST(IntrusiveList, MatchesAVector) {
  Random random(1);
  std::array<ListNode, 5> nodes;
  IntrusiveList<ListNode> list;
  std::vector<ListNode*> model;
  for (int step = 0; step < 1000; ++step) {
    ListNode* const node = &nodes[random.NextInRange(0, nodes.size() - 1)];
    if (random.IsOneIn(4)) {
      ListNode* const front = list.PopFront();
      ASSERT_EQ(front, model.empty() ? nullptr : model.front());
      std::erase(model, front);
    } else if (std::erase(model, node) != 0) {
      list.Remove(node);
    } else {
      list.PushBack(node);
      model.push_back(node);
    }
    ASSERT_EQ(list.size(), model.size());
    ASSERT_EQ(list.empty(), model.empty());
    ASSERT_EQ(list.front(), model.empty() ? nullptr : model.front());
    ASSERT_EQ(list.back(), model.empty() ? nullptr : model.back());
  }
}

TEST(IntrusiveList, ListsWithDifferentTagsAreIndependent) {
  ListNode a;
  ListNode b;
  IntrusiveList<ListNode> first;
  IntrusiveList<ListNode, SecondListTag> second;
  first.PushBack(&a);
  first.PushBack(&b);
  second.PushBack(&b);
  second.PushBack(&a);
  EXPECT_EQ(first.PopFront(), &a);
  EXPECT_EQ(first.PopFront(), &b);
  EXPECT_EQ(second.PopFront(), &b);
  EXPECT_EQ(second.PopFront(), &a);
}

}  // namespace
}  // namespace takeaway
