// The part of a worker that other threads may access.
#ifndef TAKEAWAY_CORE_SCHEDULER_WORKER_SLOT_H_
#define TAKEAWAY_CORE_SCHEDULER_WORKER_SLOT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/metrics/worker_metrics.h"
#include "core/scheduler/request_flags.h"
#include "core/scheduler/steal_buffer.h"
#include "core/scheduler/steal_policy.h"
#include "core/scheduler/worker_core.h"
#include "core/sync/asymmetric_lock.h"

namespace takeaway {

// Any thread may call the public members. The owner's are in OwnedSlot.
class WorkerSlot {
 public:
  // Another thread's only route to the worker's local queue. The holder must
  // have a WorkToken. Unlocking makes the owner refresh before its next task.
  class RemoteGuard {
   public:
    RemoteGuard(RemoteGuard&& other) noexcept
        : slot_(std::exchange(other.slot_, nullptr)),
          is_steal_buffer_current_(other.is_steal_buffer_current_) {}
    ~RemoteGuard();

    WorkerCore* operator->() const { return &slot_->core_; }
    // Says that the steal buffer now holds the worker's best tasks, so it stays
    // published after the unlock.
    void KeepStealBuffer() { is_steal_buffer_current_ = true; }

   private:
    friend class WorkerSlot;

    explicit RemoteGuard(WorkerSlot& slot) : slot_(&slot) {}

    WorkerSlot* slot_;
    bool is_steal_buffer_current_ = false;
  };

  WorkerSlot(uint32_t index, const WorkerCore::Services& services,
             FenceKind fence_kind);

  uint32_t index() const { return index_; }

  // The owner handles `requests` at its next push or take.
  void PostRequest(uint32_t requests) { lock_.SetFlags(requests); }
  bool HasRequest(uint32_t requests) const {
    return lock_.HasAnyFlag(requests);
  }

  // Not the owner. Issues a process fence unless the owner is away. Fails if
  // the owner or another thread is using the local queue.
  std::optional<RemoteGuard> TryLockRemote();
  // Hints. is_locked reads a cache line that the owner writes for every task.
  bool is_locked() const { return lock_.is_locked(); }
  bool is_owner_away() const { return lock_.is_owner_away(); }
  bool is_remote_locked() const { return lock_.is_remote_locked(); }

  VictimSnapshot TakeSnapshot(TimePoint now) const {
    return {.has_steal_batch = steal_buffer_.has_batch(),
            .is_owner_away = is_owner_away(),
            .time_since_refresh = GetElapsed(steal_buffer_.refresh_time(), now),
            .hint = steal_buffer_.hint()};
  }
  void PrefetchSnapshot() const { __builtin_prefetch(&steal_buffer_); }
  StealBuffer::Claim ClaimStealBuffer() {
    return StealBuffer::Claim(steal_buffer_);
  }

  // The tasks in the local queue at the last refresh.
  size_t queued_count() const { return metrics_.queued.value(); }
  void AddStatsTo(QueueStats& stats) const;

  // Makes the caller the owner of a worker that no library thread runs. Returns
  // false if it has an owner.
  bool TryAcquireOwnership() { return !has_owner_.Exchange(true, kAcquire); }
  bool has_owner() const { return has_owner_.Load(kAcquire); }

 protected:
  AsymmetricLock& lock() { return lock_; }
  WorkerCore& core() { return core_; }
  WorkerMetrics& metrics() { return metrics_; }
  void PrefetchStealBuffer() const { PrefetchForWrite(&steal_buffer_); }
  void ReleaseOwnership() { has_owner_.Store(false, kRelease); }

 private:
  AsymmetricLock lock_;
  WorkerCore core_;
  const uint32_t index_;
  const size_t task_size_;
  WorkerMetrics metrics_;
  // The release in ReleaseOwnership pairs with the acquires in
  // TryAcquireOwnership and has_owner.
  Atomic<bool> has_owner_{false};
  StealBuffer steal_buffer_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WORKER_SLOT_H_
