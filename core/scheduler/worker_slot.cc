#include "core/scheduler/worker_slot.h"

namespace takeaway {

WorkerSlot::RemoteGuard::~RemoteGuard() {
  if (slot_ == nullptr) return;
  // A remote unlock marks the owner as away.
  if (!is_steal_buffer_current_) slot_->core_.InvalidateStealBuffer();
  slot_->core_.FinishRemoteAccess();
  slot_->lock_.UnlockRemote(kRefreshRequested);
}

WorkerSlot::WorkerSlot(uint32_t index, const WorkerCore::Services& services,
                       FenceKind fence_kind)
    : lock_(fence_kind,
            kHasNoTasks |
                (services.capacity.is_bounded() ? uint32_t{kCountPushes} : 0)),
      core_(index, services, lock_, steal_buffer_, metrics_.queued),
      index_(index),
      task_size_(services.ordering.task_size()) {}

std::optional<WorkerSlot::RemoteGuard> WorkerSlot::TryLockRemote() {
  if (!lock_.TryLockRemote()) return std::nullopt;
  return RemoteGuard(*this);
}

void WorkerSlot::AddStatsTo(QueueStats& stats) const {
  metrics_.AddTo(stats);
  stats.queued += steal_buffer_.bytes() / task_size_;
}

}  // namespace takeaway
