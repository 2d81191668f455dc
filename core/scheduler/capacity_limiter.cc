#include "core/scheduler/capacity_limiter.h"

namespace takeaway {

bool CapacityLimiter::TryReserve(size_t count) {
  int64_t queued = queued_count_.Load(kRelaxed);
  for (;;) {
    // The count is negative while a worker has run tasks whose pushes another
    // has yet to count.
    const int64_t total = queued + static_cast<int64_t>(count);
    if (total > 0 && static_cast<size_t>(total) > capacity_) return false;
    if (queued_count_.CompareExchange(queued, total, kRelaxed)) return true;
  }
}

Status CapacityLimiter::Reserve(size_t count, Duration timeout) {
  if (TryReserve(count)) return Status::kOk;
  if (timeout == 0ns) return Status::kFull;
  const TimePoint deadline = GetDeadline(timeout);
  MutexLock lock(mutex_);
  while (!is_closed_) {
    has_waiters_.Store(true, kRelaxed);
    FullFence();  // pairs with the fence in AdjustCount
    if (TryReserve(count)) return Status::kOk;
    if (!changed_.Wait(mutex_, deadline)) return Status::kFull;
  }
  return Status::kClosed;
}

void CapacityLimiter::AdjustCount(int64_t delta) {
  if (delta == 0) return;
  queued_count_.FetchAdd(delta, kRelaxed);
  if (delta > 0) return;
  FullFence();  // pairs with the fence in Reserve
  if (!has_waiters_.Load(kRelaxed)) return;
  MutexLock lock(mutex_);
  has_waiters_.Store(false, kRelaxed);
  changed_.NotifyAll();
}

void CapacityLimiter::Close() {
  MutexLock lock(mutex_);
  is_closed_ = true;
  changed_.NotifyAll();
}

}  // namespace takeaway
