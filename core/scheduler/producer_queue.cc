#include "core/scheduler/producer_queue.h"

#include "core/platform/thread.h"

namespace takeaway {

ProducerQueue::ProducerQueue(ChunkPool& pool, bool may_use_tail)
    : task_size_(pool.task_size()), may_use_tail_(may_use_tail), cache_(pool) {
  tail_lock_.MarkOwnerAway();
}

void ProducerQueue::Retire() {
  MutexLock lock(mutex_);
  tail_lock_.MarkOwnerAway();
  FlushTail();
  cache_.Trim(0);
}

size_t ProducerQueue::GetQueuedBytes() {
  MutexLock lock(mutex_);
  return tasks_.bytes();
}

size_t ProducerQueue::RemoveIf(TaskPredicate predicate) {
  MutexLock lock(mutex_);
  tasks_.RemoveIf(predicate, cache_);
  return tasks_.bytes() / task_size_.bytes();
}

bool ProducerQueue::Reserve(TaskSpan tasks) {
  is_tail_reserved_ =
      may_use_tail_ && is_streaming_ && tasks.size() == task_size_.bytes() &&
      (is_tail_open() || tasks_.bytes() >= cache_.payload_bytes());
  if (is_tail_open()) FlushTail();
  return cache_.ReserveFor(tasks.size(),
                           (is_tail_reserved_ ? tail_ : tasks_).spare_bytes());
}

void ProducerQueue::Push(TaskSpan tasks) {
  TaskList& list = is_tail_reserved_ ? tail_ : tasks_;
  const bool adds_chunk = tasks.size() > list.spare_bytes();
  list.PushBack(tasks, cache_);
  producer_thread_ = &GetThreadLocalPointer();
  if (is_tail_reserved_ && !is_tail_open()) tail_lock_.MarkOwnerPresent();
  // Unlocking the mutex waits for every store that misses the cache, so a
  // stream prefetches its next chunk.
  if ((++push_count_ > 1 || is_streaming_) && adds_chunk && cache_.Reserve(1)) {
    cache_.PrefetchNext();
  }
}

ProducerQueue::TakeResult ProducerQueue::Take(size_t max_chunk_count,
                                              bool may_stream) {
  const bool is_producer = producer_thread_ == &GetThreadLocalPointer();
  if (is_producer || tasks_.empty()) TryCloseTail();
  TaskList tasks = max_chunk_count == SIZE_MAX
                       ? std::move(tasks_)
                       : tasks_.SplitChunks(max_chunk_count);
  is_streaming_ =
      (std::exchange(push_count_, 0) > 1 && may_stream && !is_producer) ||
      is_tail_open();
  return {std::move(tasks), tasks_.bytes(), is_streaming_};
}

bool ProducerQueue::TryEndStream() {
  if (tasks_.empty()) TryCloseTail();
  if (!tasks_.empty() || is_tail_open()) return false;
  is_streaming_ = false;
  return true;
}

void ProducerQueue::FlushTail() {
  race_check_.RecordAccess();
  tasks_.Append(std::move(tail_), cache_);
}

// For a worker. Fails while the producer is adding a task.
void ProducerQueue::TryCloseTail() {
  if (!is_tail_open() || !tail_lock_.TryLockRemote()) return;
  FlushTail();
  tail_lock_.UnlockRemote();
}

}  // namespace takeaway
