// A slab allocator for the fixed-size chunks that hold tasks. Any thread may
// free any chunk, and a slab whose chunks are all free returns to the kernel.
#ifndef TAKEAWAY_CORE_CONTAINERS_CHUNK_POOL_H_
#define TAKEAWAY_CORE_CONTAINERS_CHUNK_POOL_H_

#include <cstddef>
#include <cstdint>

#include "core/base/compiler.h"
#include "core/base/intrusive_list.h"
#include "core/base/tuning.h"
#include "core/sync/mutex.h"

namespace takeaway {

// A chunk has kMinChunkBytes, including its header, unless it needs more to
// hold kMinChunkTasks.
inline constexpr size_t kMinChunkBytes =
    Tune<size_t>(2048, {.stress = 64, .model = 0});
inline constexpr size_t kMinChunkTasks =
    Tune<size_t>(16, {.stress = 4, .model = 2});

// The header of one memory mapping. Its chunks follow it.
struct alignas(kCacheLineBytes) Slab : ListLinks<Slab> {
  static constexpr size_t kChunkCount =
      Tune<size_t>(64, {.stress = 16, .model = 3});
  static constexpr uint64_t kFullMask = UINT64_MAX >> (64 - kChunkCount);

  uint64_t allocated_mask = 0;  // Bit i is set while chunk i is allocated.
};

// The header of a chunk. Its payload follows it, and holds whole tasks at the
// offsets [begin, end). Free chunks form singly linked lists through `next`.
struct alignas(16) Chunk {
  char* data() { return reinterpret_cast<char*>(this + 1); }

  Chunk* next;
  Chunk* previous;
  Slab* slab;
  uint32_t begin;
  uint32_t end;
};

// Thread-safe. Each queue has one, which threads use through a ChunkCache.
class ChunkPool {
 public:
  explicit ChunkPool(size_t task_size);
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;
  // Every chunk must have been deallocated.
  ~ChunkPool();

  size_t task_size() const { return task_size_; }
  // The capacity of a chunk, which is a multiple of task_size().
  size_t payload_bytes() const { return payload_bytes_; }

  // Whether more slabs are mapped than an unused pool keeps. May be stale.
  bool is_large() const { return slab_count_.Load(kRelaxed) > kSpareSlabCount; }

  // Pushes up to `max_count` chunks onto `free_list`, and returns their number,
  // which is 0 only if memory is exhausted.
  size_t Allocate(size_t max_count, Chunk*& free_list);
  // Pops `count` chunks from `free_list`.
  void Deallocate(size_t count, Chunk*& free_list);

 private:
  // The empty slabs that stay mapped even when no chunk is allocated.
  static constexpr size_t kSpareSlabCount =
      Tune<size_t>(4, {.stress = 1, .model = 1});

  size_t slab_bytes() const {
    return sizeof(Slab) + Slab::kChunkCount * chunk_bytes_;
  }
  size_t AllocateFromMappedSlabs(size_t max_count, Chunk*& free_list)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t task_size_;
  const size_t chunk_bytes_;  // The distance between adjacent chunks.
  const size_t payload_bytes_;
  // Written under `mutex_`. Relaxed, because elsewhere it is only a hint.
  Atomic<size_t> slab_count_{0};

  alignas(kCacheLineBytes) Mutex mutex_;
  // A slab whose chunks are all allocated is in neither list.
  IntrusiveList<Slab> partial_slabs_ ABSL_GUARDED_BY(mutex_);
  IntrusiveList<Slab> empty_slabs_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_CHUNK_POOL_H_
