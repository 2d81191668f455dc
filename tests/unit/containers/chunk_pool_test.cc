#include "core/containers/chunk_pool.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <set>

#include "tests/unit/support/pool_exhaustion.h"
#include "tests/unit/support/task_arena.h"

namespace takeaway {
namespace {

TEST(ChunkPool, ChunksAreAlignedAndDisjoint) {
  constexpr size_t kChunkCount = 3 * Slab::kChunkCount;
  for (const size_t task_size : {1, 8, 24, 127, 256}) {
    TaskArena arena(task_size);
    const size_t payload_bytes = arena.pool.payload_bytes();
    EXPECT_EQ(payload_bytes % task_size, 0U);
    ASSERT_TRUE(arena.cache.Reserve(kChunkCount));
    std::set<Chunk*> chunks;
    for (size_t i = 0; i < kChunkCount; ++i)
      chunks.insert(arena.cache.Allocate());
    EXPECT_EQ(chunks.size(), kChunkCount);
    uintptr_t previous_end = 0;
    for (Chunk* chunk : chunks) {
      EXPECT_GE(reinterpret_cast<uintptr_t>(chunk), previous_end);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(chunk->data()) % 16, 0U);
      std::memset(chunk->data(), 0xFF, payload_bytes);
      previous_end = reinterpret_cast<uintptr_t>(chunk->data() + payload_bytes);
      arena.cache.Deallocate(chunk);
    }
  }
}

TEST(ChunkPool, UnmapsEmptySlabsExceptForSpares) {
  TaskArena arena(8);
  const size_t initial_mmap_count = GetMmapCount();
  ASSERT_TRUE(arena.cache.Reserve(40 * Slab::kChunkCount));
  EXPECT_TRUE(arena.pool.is_large());
  arena.cache.ReleaseIfPoolIsLarge();
  EXPECT_FALSE(arena.pool.is_large());
  EXPECT_TRUE(arena.cache.Reserve(Slab::kChunkCount));
  EXPECT_EQ(GetMmapCount() - initial_mmap_count, 40U);
}

}  // namespace
}  // namespace takeaway
