#include "core/containers/chunk_cache.h"

#include <gtest/gtest.h>

#include "tests/unit/support/pool_exhaustion.h"
#include "tests/unit/support/task_arena.h"

namespace takeaway {
namespace {

TEST(ChunkCache, FailedReservationKeepsNoChunk) {
  TaskArena arena(8);
  ASSERT_TRUE(arena.cache.Reserve(5));
  const ScopedPoolExhaustion exhaustion(arena.pool, arena.cache, 5);
  EXPECT_FALSE(arena.cache.Reserve(6));
  EXPECT_TRUE(ChunkCache(arena.pool).Reserve(5));
}

TEST(ChunkCache, ReserveForRoundsUpTheBytesThatExceedTheSpareBytes) {
  TaskArena arena(8);
  const size_t payload_bytes = arena.cache.payload_bytes();
  ASSERT_TRUE(arena.cache.Reserve(2));
  const ScopedPoolExhaustion exhaustion(arena.pool, arena.cache, 2);
  EXPECT_TRUE(arena.cache.ReserveFor(9 * payload_bytes, 9 * payload_bytes));
  EXPECT_FALSE(arena.cache.ReserveFor(2 * payload_bytes + 16, 8));
  EXPECT_TRUE(arena.cache.ReserveFor(2 * payload_bytes + 8, 8));
}

}  // namespace
}  // namespace takeaway
