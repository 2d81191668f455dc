#include "core/scheduler/batch.h"

#include <gtest/gtest.h>

#include <array>
#include <string_view>

#include "tests/unit/support/key_tasks.h"

namespace takeaway {
namespace {

TEST(Batch, GrowsAtTheFrontUpToItsLimit) {
  char buffer[] = "..cd";
  Batch batch;
  batch.Reset(buffer, buffer + 2, 2);
  EXPECT_EQ(batch.spare_bytes(), 2U);
  EXPECT_EQ(batch.ExtendFront(2), buffer);
  EXPECT_TRUE(batch.full());
  EXPECT_EQ(batch.PopFront(3), buffer);
  EXPECT_EQ(std::string_view(batch.tasks()), "d");
  EXPECT_FALSE(batch.full() || batch.empty());
  batch.Clear();
  EXPECT_TRUE(batch.empty());
}

TEST(Batch, InsertKeepsTheOrderAndPutsATaskAfterItsEquals) {
  using Task = std::array<uint32_t, 2>;  // a key and a sequence number
  const Key key(KeyType::kU32, 0, /*lowest_first=*/true);
  char buffer[6 * sizeof(Task)];
  Batch batch;
  batch.Reset(buffer, buffer + sizeof(buffer), 0);
  for (const Task& task :
       {Task{5, 0}, {7, 1}, {5, 2}, {3, 3}, {7, 4}, {3, 5}}) {
    batch.Insert(FixedSize<sizeof(Task)>(sizeof(Task)), key, AsTask(task[0]));
  }
  EXPECT_EQ(ReadKeys(batch.tasks()),
            Keys({3, 3, 3, 5, 5, 0, 5, 2, 7, 1, 7, 4}));
}

}  // namespace
}  // namespace takeaway
