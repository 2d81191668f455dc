// Work from outside the workers: a list of the producer queues that have tasks,
// and the WorkSource. Any worker takes from it, whole chunks at a time.
//
// Listing a queue is its producer's slow path: it acquires a token, locks
// `mutex_` and notifies a worker. A producer that outpaces the workers' takes
// therefore keeps its queue listed until a take finds it empty, and
// `ready_time_` delays the next take so that tasks accumulate.
#ifndef TAKEAWAY_CORE_SCHEDULER_INJECTION_QUEUE_H_
#define TAKEAWAY_CORE_SCHEDULER_INJECTION_QUEUE_H_

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/intrusive_list.h"
#include "core/base/tuning.h"
#include "core/scheduler/ordering_policy.h"
#include "core/scheduler/producer_queue.h"
#include "core/scheduler/termination_detector.h"
#include "core/scheduler/work_source.h"

namespace takeaway {

// Thread-safe.
class InjectionQueue {
 public:
  // How long an idle worker lets a stream's tasks accumulate.
  static constexpr Duration kStreamDelay =
      Tune<Duration>(6us, {.stress = 0ns, .model = 6ns});

  InjectionQueue(InjectionRule rule, ChunkPool& pool,
                 TerminationDetector& termination, WorkSource* work_source);

  // For producers that have no queue of their own.
  ProducerQueue& shared_queue() { return shared_queue_; }
  WorkSource* work_source() const { return work_source_; }
  // A worker shares more tasks than this with the others, instead of sorting
  // them alone.
  size_t overflow_bytes() const { return overflow_bytes_; }

  // Returns kOk, kClosed or kNoMemory. If `queue` has to be listed, calls
  // `on_listing` before any worker can take the tasks, and the caller must then
  // notify the idle workers.
  Status Push(ProducerQueue& queue, TaskSpan tasks,
              absl::FunctionRef<void()> on_listing);
  // For a caller that holds a token, and that then notifies the idle workers.
  void PushOverflow(TaskList tasks);

  bool HasListedQueue() const { return front_.Load(kRelaxed) != nullptr; }
  bool HasSourceWork() const { return GetSourceReadyTime() != kNoDeadline; }
  // Whether an idle worker must stay awake.
  bool HasAvailableWork() const {
    return (HasListedQueue() || HasSourceWork()) &&
           !termination_.is_suspended();
  }
  // Whether a worker should call Drain at `now`.
  bool IsQueueReadyAt(TimePoint now) const {
    return HasListedQueue() && now >= ready_time_.Load(kRelaxed);
  }
  // Whether an idle worker should refresh at `now`.
  bool IsReadyAt(TimePoint now) const {
    return IsQueueReadyAt(now) || now >= GetSourceReadyTime();
  }

  // Passes `receive` every task in a listed queue, and a bounded number of
  // those that arrive meanwhile. `has_more` says that the same queue holds
  // more. The caller holds a token.
  void Drain(TimePoint now,
             absl::FunctionRef<void(TaskList tasks, bool has_more)> receive);
  // For a worker that may not ask again: a queue that Drain left listed would
  // keep the scheduler from becoming idle.
  Wakeup UnlistEmptyQueues();

 private:
  TimePoint GetSourceReadyTime() const {
    return work_source_ != nullptr ? work_source_->GetReadyTime() : kNoDeadline;
  }
  void List(ProducerQueue& queue);
  void Unlist(ProducerQueue& queue)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(queue.mutex());
  ProducerQueue::TakeResult TakeFrom(ProducerQueue& queue, TimePoint now);
  void PublishFront() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const InjectionRule rule_;
  const size_t overflow_bytes_;
  TerminationDetector& termination_;
  WorkSource* const work_source_;

  alignas(kCacheLineBytes) Mutex mutex_;
  IntrusiveList<ProducerQueue> listed_ ABSL_GUARDED_BY(mutex_);
  // Copies of the front and size of `listed_`. The release in PublishFront
  // pairs with the acquires in Drain and UnlistEmptyQueues, which may be a
  // worker's first access to that queue.
  Atomic<ProducerQueue*> front_{nullptr};
  Atomic<size_t> listed_count_{0};
  Atomic<TimePoint> ready_time_;

  ProducerQueue shared_queue_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_INJECTION_QUEUE_H_
