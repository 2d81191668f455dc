// The producers' side of a scheduler: admits tasks from outside, and tells the
// workers about them.
#ifndef TAKEAWAY_CORE_SCHEDULER_SUBMITTER_H_
#define TAKEAWAY_CORE_SCHEDULER_SUBMITTER_H_

#include <cstddef>
#include <cstdint>
#include <expected>
#include <span>

#include "core/platform/fork_generation.h"
#include "core/scheduler/call_guard.h"
#include "core/scheduler/callback_runner.h"
#include "core/scheduler/capacity_limiter.h"
#include "core/scheduler/idle_workers.h"
#include "core/scheduler/injection_queue.h"
#include "core/scheduler/worker_slot.h"

namespace takeaway {

// Thread-safe.
class Submitter {
 public:
  // A producer's own queue, for one thread at a time.
  struct Enqueuer : ListLinks<Enqueuer> {
    Enqueuer(Submitter& owner, ChunkPool& pool, FenceKind fence_kind)
        : submitter(owner),
          queue(pool, /*may_use_tail=*/fence_kind == FenceKind::kProcess) {}
    bool is_inherited() const { return fork_generation.is_inherited(); }

    const ForkGeneration fork_generation;
    Submitter& submitter;
    uint32_t preferred_worker = kAnyWorker;
    ProducerQueue queue;
  };

  struct Services {
    const OrderingPolicy& ordering;
    FenceKind fence_kind;
    std::span<WorkerSlot* const> slots;
    ChunkPool& pool;
    TerminationDetector& termination;
    IdleWorkers& idle_workers;
    InjectionQueue& injection;
    CapacityLimiter& capacity;
    const CallbackRunner& callbacks;
    ActiveCalls& active_calls;
  };

  explicit Submitter(const Services& services);
  ~Submitter();

  size_t task_size() const { return ordering_.task_size(); }

  // The common case of Submit, for one task. Each returns false if it did
  // nothing.
  [[gnu::always_inline]] bool TrySubmit(const char* task) {
    return IsFastPathOpen() && shared_queue_.TryPushLocked(task);
  }
  [[gnu::always_inline]] bool TrySubmit(Enqueuer& enqueuer,
                                        const char* task) const {
    // Without the second call, a stream that has lost its tail is too slow to
    // regain it.
    return IsFastPathOpen() && (enqueuer.queue.TryPushToTail(task) ||
                                enqueuer.queue.TryPushLocked(task));
  }
  // As tq_enqueuer_push, or tq_queue_submit if `enqueuer` is null.
  Status Submit(Enqueuer* enqueuer, TaskSpan tasks, Duration timeout);
  // Lock-free. The caller keeps the scheduler alive during the call.
  void NotifyWorkSourceReady();

  // The error is kNoMemory or kClosed.
  std::expected<Enqueuer*, Status> CreateEnqueuer(uint32_t preferred_worker);
  void DestroyEnqueuer(Enqueuer& enqueuer);

  // The tasks that no worker has taken yet.
  size_t CountQueuedTasks();

 private:
  bool IsFastPathOpen() const {
    return termination_.phase() == Phase::kOpen && !is_bounded_;
  }
  Status Deliver(ProducerQueue& queue, uint32_t preferred_worker,
                 TaskSpan tasks);
  void RequestRefreshes(uint32_t preferred_worker, uint32_t request);
  void NotifyIdleWorkers(uint32_t preferred_worker);

  TerminationDetector& termination_;
  const bool is_bounded_;
  const FenceKind fence_kind_;
  ProducerQueue& shared_queue_;
  const OrderingPolicy& ordering_;
  const std::span<WorkerSlot* const> slots_;
  ChunkPool& pool_;
  IdleWorkers& idle_workers_;
  InjectionQueue& injection_;
  CapacityLimiter& capacity_;
  const CallbackRunner& callbacks_;
  ActiveCalls& active_calls_;

  // Rotates the requests over the workers.
  alignas(kCacheLineBytes) Atomic<uint32_t> request_count_{0};
  Mutex mutex_;
  IntrusiveList<Enqueuer> enqueuers_ ABSL_GUARDED_BY(mutex_);
  // Destroyed enqueuers are reused and not freed: see ProducerQueue.
  IntrusiveList<Enqueuer> retired_enqueuers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_SUBMITTER_H_
