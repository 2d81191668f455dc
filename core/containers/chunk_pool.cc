#include "core/containers/chunk_pool.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <new>

#include "core/platform/pages.h"

namespace takeaway {
namespace {

size_t GetChunkBytes(size_t task_size) {
  const size_t bytes =
      std::max(kMinChunkBytes, sizeof(Chunk) + kMinChunkTasks * task_size);
  // An odd number of cache lines maps the chunks evenly to the cache's sets.
  const size_t line_count = (bytes + kCacheLineBytes - 1) / kCacheLineBytes | 1;
  return line_count * kCacheLineBytes;
}

size_t GetPayloadBytes(size_t task_size) {
  const size_t bytes = std::max(kMinChunkBytes, sizeof(Chunk)) - sizeof(Chunk);
  return std::max(kMinChunkTasks, bytes / task_size) * task_size;
}

char* GetFirstChunk(Slab* slab) { return reinterpret_cast<char*>(slab + 1); }

}  // namespace

ChunkPool::ChunkPool(size_t task_size)
    : task_size_(task_size),
      chunk_bytes_(GetChunkBytes(task_size)),
      payload_bytes_(GetPayloadBytes(task_size)) {
  assert(sizeof(Chunk) + payload_bytes_ <= chunk_bytes_);
}

ChunkPool::~ChunkPool() {
  assert(empty_slabs_.size() == slab_count_.Load(kRelaxed));
  while (Slab* slab = empty_slabs_.PopFront()) UnmapPages(slab, slab_bytes());
}

size_t ChunkPool::Allocate(size_t max_count, Chunk*& free_list) {
  assert(max_count > 0);
  {
    MutexLock lock(mutex_);
    const size_t count = AllocateFromMappedSlabs(max_count, free_list);
    if (count != 0) return count;
  }
  void* pages = MapPages(slab_bytes());
  if (pages == nullptr) return 0;
  Slab* slab = new (pages) Slab;
  MutexLock lock(mutex_);
  slab_count_.FetchAdd(1, kRelaxed);
  empty_slabs_.PushBack(slab);
  return AllocateFromMappedSlabs(max_count, free_list);
}

// Fills partial slabs first, so that empty ones can be unmapped.
size_t ChunkPool::AllocateFromMappedSlabs(size_t max_count, Chunk*& free_list) {
  for (size_t count = 0; count < max_count; ++count) {
    if (partial_slabs_.empty()) {
      if (empty_slabs_.empty()) return count;
      partial_slabs_.PushBack(empty_slabs_.PopFront());
    }
    Slab* slab = partial_slabs_.front();
    const auto index =
        static_cast<size_t>(std::countr_one(slab->allocated_mask));
    assert(index < Slab::kChunkCount);
    slab->allocated_mask |= uint64_t{1} << index;
    if (slab->allocated_mask == Slab::kFullMask) partial_slabs_.Remove(slab);
    free_list = new (GetFirstChunk(slab) + index * chunk_bytes_)
        Chunk{.next = free_list, .slab = slab};
  }
  return max_count;
}

void ChunkPool::Deallocate(size_t count, Chunk*& free_list) {
  IntrusiveList<Slab> slabs_to_unmap;
  {
    MutexLock lock(mutex_);
    for (; count > 0; --count) {
      Chunk* chunk = free_list;
      free_list = chunk->next;
      Slab* slab = chunk->slab;
      const auto offset = static_cast<size_t>(reinterpret_cast<char*>(chunk) -
                                              GetFirstChunk(slab));
      const uint64_t chunk_mask = uint64_t{1} << offset / chunk_bytes_;
      assert((slab->allocated_mask & chunk_mask) != 0);
      if (slab->allocated_mask == Slab::kFullMask)
        partial_slabs_.PushBack(slab);
      slab->allocated_mask &= ~chunk_mask;
      if (slab->allocated_mask == 0) {
        partial_slabs_.Remove(slab);
        empty_slabs_.PushBack(slab);
      }
    }
    // The limit on `empty_slabs_` grows with the slabs in use, so that a large
    // backlog can fluctuate without system calls.
    const size_t used_count = slab_count_.Load(kRelaxed) - empty_slabs_.size();
    while (empty_slabs_.size() > kSpareSlabCount + used_count / 4) {
      slabs_to_unmap.PushBack(empty_slabs_.PopFront());
      slab_count_.FetchSub(1, kRelaxed);
    }
  }
  while (Slab* slab = slabs_to_unmap.PopFront()) UnmapPages(slab, slab_bytes());
}

}  // namespace takeaway
