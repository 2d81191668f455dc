// A free list of chunks in front of a ChunkPool, so that the pool's mutex is
// rarely locked. One thread at a time may use a cache.
#ifndef TAKEAWAY_CORE_CONTAINERS_CHUNK_CACHE_H_
#define TAKEAWAY_CORE_CONTAINERS_CHUNK_CACHE_H_

#include <algorithm>
#include <cassert>
#include <cstddef>

#include "core/base/compiler.h"
#include "core/base/tuning.h"
#include "core/containers/chunk_pool.h"

namespace takeaway {

class ChunkCache {
 public:
  explicit ChunkCache(ChunkPool& pool)
      : pool_(pool), payload_bytes_(pool.payload_bytes()) {}
  ChunkCache(const ChunkCache&) = delete;
  ChunkCache& operator=(const ChunkCache&) = delete;
  ~ChunkCache() { Trim(0); }

  size_t task_size() const { return pool_.task_size(); }
  size_t payload_bytes() const { return payload_bytes_; }

  // Returns false if memory is exhausted. Otherwise Allocate may be called
  // `count` times. Deallocate cancels the reservation, because it may trim.
  bool Reserve(size_t count) { return free_count_ >= count || Refill(count); }

  // Reserves the chunks for the part of `bytes` that exceeds `spare_bytes`.
  bool ReserveFor(size_t bytes, size_t spare_bytes) {
    return bytes <= spare_bytes ||
           Reserve((bytes - spare_bytes - 1) / payload_bytes_ + 1);
  }

  // Returns a reserved chunk.
  Chunk* Allocate() {
    assert(free_count_ > 0);
    Chunk* chunk = free_list_;
    free_list_ = chunk->next;
    --free_count_;
    return chunk;
  }

  void Deallocate(Chunk* chunk) {
    chunk->next = free_list_;
    free_list_ = chunk;
    if (++free_count_ > 3 * kTransferCount) Trim(kTransferCount);
  }

  // Prefetches the chunk that Allocate returns next. This helps a producer
  // whose chunks were last read on another processor.
  void PrefetchNext() const {
    if (free_list_ == nullptr) return;
    for (size_t offset = 0; offset < sizeof(Chunk) + payload_bytes_;
         offset += kCacheLineBytes) {
      PrefetchForWrite(reinterpret_cast<char*>(free_list_) + offset);
    }
  }

  // Returns all but `keep_count` chunks to the pool.
  [[gnu::noinline]] void Trim(size_t keep_count) {
    if (free_count_ <= keep_count) return;
    pool_.Deallocate(free_count_ - keep_count, free_list_);
    free_count_ = keep_count;
  }

  // A thread calls this before it becomes idle, because one cached chunk keeps
  // its whole slab mapped.
  void ReleaseIfPoolIsLarge() {
    if (pool_.is_large()) Trim(0);
  }

 private:
  // The number of chunks that a refill requests, and that an overflow keeps.
  static constexpr size_t kTransferCount =
      Tune<size_t>(16, {.stress = 2, .model = 2});

  // A failure returns the new chunks to the pool, for other threads to use.
  [[gnu::noinline]] bool Refill(size_t count) {
    const size_t initial_count = free_count_;
    while (free_count_ < count) {
      const size_t allocated_count = pool_.Allocate(
          std::max(count - free_count_, kTransferCount), free_list_);
      if (allocated_count == 0) {
        Trim(initial_count);
        return false;
      }
      free_count_ += allocated_count;
    }
    return true;
  }

  ChunkPool& pool_;
  const size_t payload_bytes_;
  Chunk* free_list_ = nullptr;
  size_t free_count_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_CHUNK_CACHE_H_
