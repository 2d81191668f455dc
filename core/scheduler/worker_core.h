// The state that a worker's lock protects: its local queue, and the bookkeeping
// that must change with it. The owner and thieves reach it through the guards
// of WorkerSlot, so every call here is made under that lock.
//
// A worker that may have a task, in `queue_` or in its steal buffer, is a
// victim. It then holds `token_`, is a member of IdleWorkers::victims(), and
// has the kHasNoTasks flag clear. The three change together, in TryMarkHasTasks
// and TakeTokenIfEmpty.
#ifndef TAKEAWAY_CORE_SCHEDULER_WORKER_CORE_H_
#define TAKEAWAY_CORE_SCHEDULER_WORKER_CORE_H_

#include <cstddef>
#include <cstdint>

#include "core/metrics/counter.h"
#include "core/scheduler/capacity_limiter.h"
#include "core/scheduler/idle_workers.h"
#include "core/scheduler/injection_queue.h"
#include "core/scheduler/local_queue.h"
#include "core/scheduler/steal_buffer.h"
#include "core/scheduler/termination_detector.h"
#include "core/sync/asymmetric_lock.h"

namespace takeaway {

class WorkerCore {
 public:
  struct Services {
    const OrderingPolicy& ordering;
    ChunkPool& pool;
    TerminationDetector& termination;
    IdleWorkers& idle_workers;
    InjectionQueue& injection;
    CapacityLimiter& capacity;
  };

  // `lock`, `steal_buffer` and `queued_count` belong to the same WorkerSlot.
  WorkerCore(uint32_t index, const Services& services, AsymmetricLock& lock,
             StealBuffer& steal_buffer, Counter& queued_count);

  LocalQueue& queue() { return queue_; }

  // ---- Being a victim ----

  bool is_victim() const { return static_cast<bool>(token_); }
  bool HasTasks() const { return is_published_ || !queue_.empty(); }
  // Returns false if the scheduler has closed. If the worker was not a victim,
  // the caller calls IdleWorkers::NotifyNewVictim once it has unlocked.
  bool TryMarkHasTasks();
  // If no task is left, ends the worker's time as a victim. The caller releases
  // the result.
  WorkToken TakeTokenIfEmpty();

  // ---- The steal buffer ----

  // True from Publish to ReclaimStealBatch, even if a thief has taken the
  // batch.
  bool is_published() const { return is_published_; }
  size_t CountPublishedTasks() const {
    return steal_buffer_.bytes() / queue_.task_size();
  }
  // Moves up to `max_count` of the backlog's next tasks to the steal buffer.
  void Publish(size_t max_count);
  void ReclaimStealBatch();
  void SetHint(PriorityHint hint) { steal_buffer_.SetHint(hint); }
  void SetRefreshTime(TimePoint now) { steal_buffer_.SetRefreshTime(now); }
  // Call before the owner counts as away. Busy thieves trust the steal buffer
  // and the hint of such a worker, and neither covers its batch or its push
  // buffer.
  void InvalidateStealBuffer();

  // ---- The local queue ----

  // LocalQueue::FlushToBacklog, except that an overflow of pushes is shared.
  void FlushToBacklog(bool regroup);
  // Adds tasks that are new to the scheduler, or shares them if they overflow.
  void AddSourceTasks(TaskList tasks);
  // See LocalQueue::DropTasks.
  void DropTasks(DropList& drop_list);

  // ---- Statistics and the capacity ----

  void CountPushes(size_t count);
  // Publishes the number of tasks. The capacity omits `excluded_count` of them.
  void PublishCounts(size_t excluded_count = 0);
  void PublishQueuedCount() { queued_count_.Set(queue_.CountTasks()); }
  // For a remote thread, before it unlocks. It holds a token of its own.
  void FinishRemoteAccess();

 private:
  void ShareOverflow(TaskList tasks);

  LocalQueue queue_;
  WorkToken token_;
  bool is_published_ = false;
  size_t uncounted_push_count_ = 0;

  const uint32_t index_;
  AsymmetricLock& lock_;
  StealBuffer& steal_buffer_;
  Counter& queued_count_;
  const OrderingPolicy& ordering_;
  TerminationDetector& termination_;
  IdleWorkers& idle_workers_;
  InjectionQueue& injection_;
  CapacityLimiter& capacity_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WORKER_CORE_H_
