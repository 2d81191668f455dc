#include "core/scheduler/steal_buffer.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>

#include "tests/support/threads.h"
#include "tests/unit/support/key_tasks.h"
#include "tests/unit/support/random.h"

namespace takeaway {
namespace {

TEST(StealBuffer, ClaimIsExclusiveAndReturnsWhatItDoesNotTake) {
  KeyArena arena;
  StealBuffer buffer;
  EXPECT_FALSE(StealBuffer::Claim(buffer));
  buffer.Publish({arena.MakeKeyList({7})});
  {
    const StealBuffer::Claim claim(buffer);
    EXPECT_TRUE(claim);
    EXPECT_FALSE(StealBuffer::Claim(buffer));
    EXPECT_EQ(buffer.bytes(), sizeof(uint32_t));
  }
  EXPECT_EQ(arena.ConsumeKeys(buffer.Reclaim().tasks), Keys({7}));
  EXPECT_FALSE(buffer.has_batch());
}

TEST(StealBuffer, BatchGoesToTheOwnerOrToAThiefButNotToBoth) {
  constexpr size_t kBatchCount = 50'000;
  KeyArena arena;
  StealBuffer buffer;
  std::atomic<bool> is_done = false;
  std::atomic<size_t> stolen_count = 0;
  test::Threads thief(1, [&](uint32_t /*index*/) {
    ChunkCache cache(arena.pool);
    for (Random random(1); !is_done;) {
      StealBuffer::Claim claim(buffer);
      if (!claim || random.IsOneIn(2)) continue;
      TaskList tasks = claim.TakeBatch().tasks;
      stolen_count += tasks.bytes() / sizeof(uint32_t);
      tasks.Clear(cache);
    }
  });
  const Keys keys = {1};
  size_t reclaimed_count = 0;
  for (size_t i = 0; i < kBatchCount; ++i) {
    buffer.Publish({arena.MakeKeyList(keys)});
    if (i == 0) WAIT_UNTIL(stolen_count == 1);
    reclaimed_count += arena.ConsumeKeys(buffer.Reclaim().tasks).size();
  }
  is_done = true;
  thief.Join();
  EXPECT_EQ(reclaimed_count + stolen_count, kBatchCount);
}

}  // namespace
}  // namespace takeaway
