// Back-pressure: an estimate of the queued tasks, on which submitters wait.
//
// A submitter that finds the queue full stores `has_waiters_`, issues a full
// fence and reads `queued_count_` again. A worker lowers `queued_count_`,
// issues a full fence and reads `has_waiters_`. At least one sees the other's
// write, so no submitter sleeps while there is capacity for it.
#ifndef TAKEAWAY_CORE_SCHEDULER_CAPACITY_LIMITER_H_
#define TAKEAWAY_CORE_SCHEDULER_CAPACITY_LIMITER_H_

#include <cstddef>
#include <cstdint>

#include "core/base/compiler.h"
#include "core/base/status.h"
#include "core/sync/condition_variable.h"

namespace takeaway {

class alignas(kCacheLineBytes) CapacityLimiter {
 public:
  explicit CapacityLimiter(size_t capacity) : capacity_(capacity) {}

  size_t capacity() const { return capacity_; }
  // Reserve and AdjustCount are only for a bounded queue.
  bool is_bounded() const { return capacity_ != 0; }

  // Counts `count` tasks once all of them fit. Returns kOk, kFull or kClosed.
  Status Reserve(size_t count, Duration timeout);
  // Changes the count by `delta`, without waiting for capacity.
  void AdjustCount(int64_t delta);
  // Ends every present and future wait.
  void Close();

 private:
  bool TryReserve(size_t count);

  const size_t capacity_;
  Atomic<int64_t> queued_count_{0};
  Atomic<bool> has_waiters_{false};
  Mutex mutex_;
  ConditionVariable changed_;
  bool is_closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_CAPACITY_LIMITER_H_
