// A deque of tasks, stored as a doubly linked list of chunks. Tasks are kept,
// and passed between threads, in this form. Moving and concatenating lists
// never allocates, so exhausted memory can degrade the order of tasks but
// cannot lose one.
#ifndef TAKEAWAY_CORE_CONTAINERS_TASK_LIST_H_
#define TAKEAWAY_CORE_CONTAINERS_TASK_LIST_H_

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/containers/chunk_cache.h"
#include "core/containers/task_size.h"

namespace takeaway {

using TaskPredicate = absl::FunctionRef<bool(const char*)>;

// Every size is in bytes, and is a multiple of the task size. Every chunk in a
// list holds at least one task. A list has no ChunkCache of its own, so it must
// be empty when it is destroyed or assigned to.
class TaskList {
 public:
  TaskList() = default;
  TaskList(TaskList&& other) noexcept { Swap(other); }
  TaskList& operator=(TaskList&& other) noexcept {
    assert(empty());
    Swap(other);
    return *this;
  }
  ~TaskList() { assert(empty()); }

  bool empty() const { return head_ == nullptr; }
  size_t bytes() const {
    return size_bias_ + reinterpret_cast<uintptr_t>(write_);
  }

  // The tasks of the first chunk.
  TaskSpan front_span() const {
    assert(!empty());
    return GetTasks(head_);
  }
  // The address after the last task.
  const char* back_end() const { return write_; }

  // Calls `visit` with the TaskSpan of each chunk, from front to back.
  template <typename Visitor>
  void ForEachSpan(Visitor visit) const {
    for (Chunk* chunk = head_; chunk != nullptr; chunk = chunk->next) {
      PrefetchChunk(chunk->next);
      visit(GetTasks(chunk));
    }
  }

  // The unused capacity at the end of the last chunk.
  bool has_spare_bytes() const { return write_ != write_end_; }
  size_t spare_bytes() const {
    return static_cast<size_t>(write_end_ - write_);
  }
  // Adds a chunk if the last one is full. Returns false if memory is exhausted.
  // Otherwise the caller must Extend the list by at least one task.
  bool EnsureSpareBytes(ChunkCache& cache) {
    if (has_spare_bytes()) [[likely]] {
      return true;
    }
    return AddChunk(cache);
  }
  // Appends `bytes` for the caller to write, and returns their address.
  char* Extend(size_t bytes) {
    assert(bytes <= spare_bytes());
    return std::exchange(write_, write_ + bytes);
  }

  // Both return false, adding nothing, if memory is exhausted.
  bool PushBack(TaskSpan tasks, ChunkCache& cache);
  bool PushFront(TaskSpan tasks, ChunkCache& cache);

  // Moves up to `max_bytes` to `out`, and returns the number of bytes moved.
  size_t PopFront(char* out, size_t max_bytes, ChunkCache& cache);
  // Removes the first `bytes` of front_span().
  void SkipFront(size_t bytes, ChunkCache& cache) {
    assert(bytes <= front_span().size());
    if (bytes == front_span().size()) {
      RemoveHead(cache);
    } else {
      head_->begin += static_cast<uint32_t>(bytes);
      size_bias_ -= bytes;
    }
  }
  // Moves the last task to `out`.
  void PopBack(char* out, ChunkCache& cache);
  // Calls `predicate` once for each task, from front to back, and removes those
  // for which it returns true. Keeps the order and never allocates.
  void RemoveIf(TaskPredicate predicate, ChunkCache& cache);

  // Both leave `other` empty and never allocate. They coalesce the two chunks
  // that become adjacent if their tasks fit in one.
  void Append(TaskList&& other, ChunkCache& cache);
  void Prepend(TaskList&& other, ChunkCache& cache);

  // Both remove and return up to `max_bytes` from one end, in order. They may
  // return less if memory is exhausted.
  TaskList SplitFront(size_t max_bytes, ChunkCache& cache);
  TaskList SplitBack(size_t max_bytes, ChunkCache& cache);
  // Removes and returns the first `max_chunk_count` chunks. Never allocates.
  TaskList SplitChunks(size_t max_chunk_count);

  // Replaces the contents with the bytes() bytes at `tasks`.
  void Overwrite(const char* tasks);
  void Reverse(ChunkCache& cache);
  void Clear(ChunkCache& cache);

 private:
  TaskSpan GetTasks(Chunk* chunk) const {
    const char* begin = chunk->data() + chunk->begin;
    const char* end = chunk == tail_ ? write_ : chunk->data() + chunk->end;
    return {begin, end};
  }

  // The hardware prefetcher cannot follow a link, and a merge reads a chunk
  // from two offsets at once, so this requests every cache line.
  static void PrefetchChunk(const Chunk* chunk) {
    if (chunk == nullptr) return;
    for (size_t offset = 0; offset < kMinChunkBytes;
         offset += kCacheLineBytes) {
      __builtin_prefetch(reinterpret_cast<const char*>(chunk) + offset);
    }
  }

  void Swap(TaskList& other) {
    std::swap(write_, other.write_);
    std::swap(write_end_, other.write_end_);
    std::swap(head_, other.head_);
    std::swap(tail_, other.tail_);
    std::swap(size_bias_, other.size_bias_);
  }

  bool AddChunk(ChunkCache& cache);
  void StoreTailEnd();
  void SetTail(Chunk* tail, size_t list_bytes, size_t payload_bytes);
  void RemoveHead(ChunkCache& cache);
  void RemoveTail(ChunkCache& cache);
  TaskList SplitAfter(Chunk* last, size_t kept_bytes, size_t payload_bytes);

  // Appending a task updates only `write_`, the end of the tasks in `tail_`.
  // `tail_->end` is therefore stale until StoreTailEnd, and the size of the
  // list is stored as `size_bias_`, which is bytes() minus `write_`.
  char* write_ = nullptr;
  char* write_end_ = nullptr;  // The end of the payload of `tail_`.
  Chunk* head_ = nullptr;
  Chunk* tail_ = nullptr;
  uintptr_t size_bias_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_TASK_LIST_H_
