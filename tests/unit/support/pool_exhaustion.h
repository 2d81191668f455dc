// Fault injection for a ChunkPool, through the linker's wrapper of mmap.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_POOL_EXHAUSTION_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_POOL_EXHAUSTION_H_

#include <cstddef>

#include "core/containers/chunk_cache.h"
#include "core/containers/chunk_pool.h"

namespace takeaway {

// The calls of mmap that the calling thread has made, except injected failures.
size_t GetMmapCount();

// For its lifetime, `pool` has at most `spare_chunk_count` free chunks, and
// mmap fails on the calling thread.
class ScopedPoolExhaustion {
 public:
  ScopedPoolExhaustion(ChunkPool& pool, ChunkCache& cache,
                       size_t spare_chunk_count);
  ScopedPoolExhaustion(const ScopedPoolExhaustion&) = delete;
  ScopedPoolExhaustion& operator=(const ScopedPoolExhaustion&) = delete;
  ~ScopedPoolExhaustion();

  static bool is_active();

 private:
  ChunkPool& pool_;
  Chunk* held_chunks_ = nullptr;
  size_t held_count_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_POOL_EXHAUSTION_H_
