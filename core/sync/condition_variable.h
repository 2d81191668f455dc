// A condition variable for Mutex. Every call needs the mutex, which provides
// the memory ordering.
#ifndef TAKEAWAY_CORE_SYNC_CONDITION_VARIABLE_H_
#define TAKEAWAY_CORE_SYNC_CONDITION_VARIABLE_H_

#include <cstdint>

#include "core/platform/clock.h"
#include "core/sync/atomic.h"
#include "core/sync/mutex.h"

namespace takeaway {

class ConditionVariable {
 public:
  // May return spuriously. Returns false, without waiting, if `deadline` has
  // passed.
  bool Wait(Mutex& mutex, TimePoint deadline = kNoDeadline)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    if (HasPassed(deadline)) return false;
    const uint32_t notify_count = notify_count_.Load(kRelaxed);
    has_waiters_ = true;
    mutex.Unlock();
    FutexWait(notify_count_, notify_count, deadline);
    mutex.Lock();
    return true;
  }

  void NotifyAll() {
    if (!has_waiters_) return;
    has_waiters_ = false;
    notify_count_.FetchAdd(1, kRelaxed);
    FutexWakeAll(&notify_count_);
  }

 private:
  Atomic<uint32_t> notify_count_{0};
  bool has_waiters_ = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SYNC_CONDITION_VARIABLE_H_
