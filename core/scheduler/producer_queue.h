// The tasks of one enqueuer, or of all submitters, on their way to a worker.
//
// Ordinarily the tasks are in `tasks_`, under `mutex_`. While a single producer
// fills whole chunks between two takes, its latest chunk is `tail_` instead,
// under `tail_lock_`, whose owner is the producer. Adding a task then needs no
// atomic read-modify-write, and a worker pays for a process fence only when
// `tasks_` is empty. The tail is open exactly while the lock's owner is not
// marked as away. A worker locks the tail only while it holds `mutex_`, so the
// mutex alone is enough for the producer.
#ifndef TAKEAWAY_CORE_SCHEDULER_PRODUCER_QUEUE_H_
#define TAKEAWAY_CORE_SCHEDULER_PRODUCER_QUEUE_H_

#include <cstddef>
#include <utility>

#include "core/base/compiler.h"
#include "core/base/intrusive_list.h"
#include "core/containers/task_list.h"
#include "core/scheduler/work_token.h"
#include "core/sync/asymmetric_lock.h"
#include "core/sync/mutex.h"

namespace takeaway {

// It lives as long as its InjectionQueue, so a worker may lock one that has
// just been unlisted.
class alignas(kCacheLineBytes) ProducerQueue : public ListLinks<ProducerQueue> {
 public:
  // `may_use_tail` needs a single producer and a process fence.
  ProducerQueue(ChunkPool& pool, bool may_use_tail);

  // ---- For the producer ----

  // Both add one task to a listed queue, if that needs no call.
  [[gnu::always_inline]] bool TryPushToTail(const char* task) {
    const bool is_added = tail_lock_.TryLockFast(0) && tail_.has_spare_bytes();
    if (is_added) [[likely]] {
      race_check_.RecordAccess();
      AppendTask(tail_, task);
    }
    tail_lock_.UnlockFast();
    return is_added;
  }
  [[gnu::always_inline]] bool TryPushLocked(const char* task) {
    MutexLock lock(mutex_);
    if (!is_listed() || !tasks_.has_spare_bytes() || is_tail_open())
        [[unlikely]] {
      return false;
    }
    ++push_count_;
    AppendTask(tasks_, task);
    return true;
  }
  // After its last push.
  void Retire();

  // ---- For any thread. Both omit the tail. ----

  size_t GetQueuedBytes();
  // Returns the number of tasks that are left.
  size_t RemoveIf(TaskPredicate predicate);

  // ---- For InjectionQueue ----

  Mutex& mutex() ABSL_LOCK_RETURNED(mutex_) { return mutex_; }
  // The queue holds a token exactly while it is listed.
  WorkToken& token() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return token_; }
  bool is_listed() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return static_cast<bool>(token_);
  }

  // Reserve returns false if memory is exhausted. Otherwise the next call is
  // Push with the same tasks, or CancelReservation.
  bool Reserve(TaskSpan tasks) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CancelReservation() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    cache_.Trim(0);
  }
  void Push(TaskSpan tasks) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void PushList(TaskList tasks) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    tasks_.Append(std::move(tasks), cache_);
  }

  struct TakeResult {
    TaskList tasks;
    size_t remaining_bytes = 0;
    // The producer outpaces the takes, so the queue should stay listed.
    bool is_streaming = false;
  };
  TakeResult Take(size_t max_chunk_count, bool may_stream)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Returns true, and ends any stream, if the queue is empty.
  bool TryEndStream() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

 private:
  // A pointer is the most common task, so it skips the branches on the size.
  [[gnu::always_inline]] void AppendTask(TaskList& list,
                                         const char* task) const {
    const DynamicSize size = task_size_;
    if (size.bytes() == 8) [[likely]] {
      FixedSize<8>::Copy(list.Extend(8), task);
    } else {
      size.Copy(list.Extend(size.bytes()), task);
    }
  }

  bool is_tail_open() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !tail_lock_.is_owner_away();
  }
  void FlushTail() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TryCloseTail() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // These are in other cache lines than the list links, which each take writes.
  AsymmetricLock tail_lock_{FenceKind::kProcess};
  const DynamicSize task_size_;
  const bool may_use_tail_;
  TaskList tail_;
  [[no_unique_address]] RaceCheck race_check_;

  // Locked before the mutex of the InjectionQueue.
  alignas(kCacheLineBytes) Mutex mutex_;
  WorkToken token_ ABSL_GUARDED_BY(mutex_);
  bool is_streaming_ ABSL_GUARDED_BY(mutex_) = false;  // at the last take
  bool is_tail_reserved_ ABSL_GUARDED_BY(mutex_) = false;
  size_t push_count_ ABSL_GUARDED_BY(mutex_) = 0;  // since the last take
  TaskList tasks_ ABSL_GUARDED_BY(mutex_);
  const void* producer_thread_ ABSL_GUARDED_BY(mutex_) = nullptr;
  ChunkCache cache_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_PRODUCER_QUEUE_H_
