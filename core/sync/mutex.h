// A futex-based mutex that the model checker can run.
#ifndef TAKEAWAY_CORE_SYNC_MUTEX_H_
#define TAKEAWAY_CORE_SYNC_MUTEX_H_

#include <cstdint>

#include "absl/base/thread_annotations.h"
#include "core/sync/atomic.h"
#include "core/sync/backoff.h"

namespace takeaway {

// Spins before it blocks: critical sections here last tens of nanoseconds, and
// std::mutex would send both threads into the kernel at every collision.
class ABSL_LOCKABLE Mutex {
 public:
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() {
    if (!TryAcquire()) [[unlikely]] {
      LockContended();
    }
  }

  // Accesses nothing after the release, so the next holder may free the mutex.
  void Unlock() ABSL_UNLOCK_FUNCTION() {
    if (state_.Exchange(kUnlocked, kRelease) == kContended) [[unlikely]] {
      FutexWakeOne(&state_);
    }
  }

 private:
  enum : uint32_t { kUnlocked, kLocked, kContended };

  bool TryAcquire() {
    uint32_t expected = kUnlocked;
    return state_.CompareExchange(expected, kLocked, kAcquire);
  }

  [[gnu::noinline]] void LockContended() {
    for (uint32_t spin_count = kMaxSpinCount; spin_count > 0; --spin_count) {
      CpuPause();
      if (state_.Load(kRelaxed) == kUnlocked && TryAcquire()) return;
    }
    while (state_.Exchange(kContended, kAcquire) != kUnlocked) {
      FutexWait(state_, kContended, kNoDeadline);
    }
  }

  // The release in Unlock pairs with the acquires that take the lock.
  Atomic<uint32_t> state_{kUnlocked};
};

class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex)
      : mutex_(mutex) {
    mutex_.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  Mutex& mutex_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SYNC_MUTEX_H_
