#include "tests/unit/support/pool_exhaustion.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>

namespace {
thread_local bool mmap_fails = false;
thread_local size_t mmap_count = 0;
}  // namespace

extern "C" {
decltype(mmap) __real_mmap;
void* __wrap_mmap(void* address, size_t bytes, int protection, int flags,
                  int descriptor, off_t offset) {
  if (mmap_fails) return MAP_FAILED;
  ++mmap_count;
  return __real_mmap(address, bytes, protection, flags, descriptor, offset);
}
}

namespace takeaway {

size_t GetMmapCount() { return mmap_count; }

ScopedPoolExhaustion::ScopedPoolExhaustion(ChunkPool& pool, ChunkCache& cache,
                                           size_t spare_chunk_count)
    : pool_(pool) {
  cache.Trim(0);
  mmap_fails = true;
  const size_t free_count = pool_.Allocate(SIZE_MAX, held_chunks_);
  held_count_ = free_count - std::min(spare_chunk_count, free_count);
  pool_.Deallocate(free_count - held_count_, held_chunks_);
}

ScopedPoolExhaustion::~ScopedPoolExhaustion() {
  pool_.Deallocate(held_count_, held_chunks_);
  mmap_fails = false;
}

bool ScopedPoolExhaustion::is_active() { return mmap_fails; }

}  // namespace takeaway
