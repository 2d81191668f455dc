// A lock that is nearly free for one thread, its owner, and expensive for every
// other, remote, thread.
//
// The owner stores true to `owner_inside_`, issues a compiler fence and loads
// `flags_`. A remote thread sets kRemoteLocked in `flags_`, issues a process
// fence and loads `owner_inside_`. The two fences pair, so at least one thread
// sees the other's store and backs off. Where there is no process fence, both
// sides use FullFence, and kNeedsFullFence disables the owner's fast path.
//
// An owner that expects to stay out for long sets kOwnerAway, and must clear it
// with a read-modify-write to lock again. A remote thread that finds it set
// therefore needs no fence. Every remote unlock sets it too.
//
// The other bits of `flags_` are request flags, which the lock's user defines.
// The owner loads the word anyway, so testing them costs nothing.
#ifndef TAKEAWAY_CORE_SYNC_ASYMMETRIC_LOCK_H_
#define TAKEAWAY_CORE_SYNC_ASYMMETRIC_LOCK_H_

#include <cassert>
#include <cstdint>

#include "core/base/compiler.h"
#include "core/platform/process_fence.h"
#include "core/sync/atomic.h"
#include "core/sync/backoff.h"

namespace takeaway {

enum class FenceKind : uint8_t { kProcess, kFull };

// A host's race detector must see every lock operation, and only the slow path
// reports to it.
inline FenceKind SelectFenceKind() {
  return RegisterProcessFence() && !HasHostRaceDetector() ? FenceKind::kProcess
                                                          : FenceKind::kFull;
}

class AsymmetricLock {
 public:
  // Request flags are this bit and the higher ones.
  static constexpr uint32_t kFirstRequestFlag = 8;

  explicit AsymmetricLock(FenceKind fence_kind, uint32_t request_flags = 0)
      : flags_(request_flags |
               (fence_kind == FenceKind::kFull ? kNeedsFullFence : 0)),
        needs_full_fence_(fence_kind == FenceKind::kFull) {}

  // Owner. Also fails if one of `request_flags` is set. UnlockFast must
  // follow in either case.
  [[gnu::always_inline]] bool TryLockFast(uint32_t request_flags) {
    owner_inside_.StoreUnannotated(true, kRelaxed);
    CompilerFence();
    return (flags_.LoadUnannotated(kAcquire) & (kLockFlags | request_flags)) ==
           0;
  }
  // Owner, after TryLockFast.
  [[gnu::always_inline]] void UnlockFast() {
    owner_inside_.StoreUnannotated(false, kRelease);
  }

  // Owner. Waits for a remote thread to unlock, and returns the request flags.
  uint32_t Lock() {
    for (;;) {
      owner_inside_.Store(true, kRelaxed);
      needs_full_fence_ ? FullFence() : CompilerFence();
      uint32_t flags = flags_.Load(kAcquire);
      if ((flags & kRemoteLocked) != 0) [[unlikely]] {
        WaitForRemoteUnlock();
      } else if ((flags & kOwnerAway) == 0 ||
                 flags_.CompareExchange(flags, flags & ~kOwnerAway, kAcqRel)) {
        return flags & ~kLockFlags;
      }
    }
  }
  void Unlock() { owner_inside_.Store(false, kRelease); }

  // The owner, or a thread that excludes both sides by other means.
  void MarkOwnerAway() { SetFlags(kOwnerAway); }
  void MarkOwnerPresent() { ClearFlags(kOwnerAway); }

  // Any other thread. Fails rather than wait long for the lock's holder.
  bool TryLockRemote() {
    const uint32_t flags = flags_.FetchOr(kRemoteLocked, kAcqRel);
    if ((flags & kRemoteLocked) != 0) return false;
    if ((flags & kOwnerAway) != 0) return true;
    needs_full_fence_ ? FullFence() : IssueProcessFence();
    for (uint32_t spin_count = 0; owner_inside_.Load(kAcquire); ++spin_count) {
      if (spin_count == kMaxSpinCount) {
        ClearFlags(kRemoteLocked);
        return false;
      }
      CpuPause();
    }
    return true;
  }
  // Sets `request_flags` before the owner can lock again.
  void UnlockRemote(uint32_t request_flags = 0) {
    assert(is_remote_locked());
    SetFlags(kOwnerAway | request_flags);
    ClearFlags(kRemoteLocked);
  }

  // Any thread. The release in SetFlags pairs with the acquire in ClearFlags,
  // so the thread that clears a request sees the state that caused it.
  void SetFlags(uint32_t flags) { flags_.FetchOr(flags, kRelease); }
  void ClearFlags(uint32_t flags) { flags_.FetchAnd(~flags, kAcqRel); }

  // Any thread. These may be stale, except for a flag that changes only under
  // the lock and is read under it.
  bool HasAnyFlag(uint32_t flags) const {
    return (flags_.Load(kRelaxed) & flags) != 0;
  }
  bool is_owner_away() const { return HasAnyFlag(kOwnerAway); }
  bool is_remote_locked() const { return HasAnyFlag(kRemoteLocked); }
  bool is_locked() const {
    return is_remote_locked() ||
           (!is_owner_away() && owner_inside_.Load(kRelaxed));
  }

 private:
  static constexpr uint32_t kRemoteLocked = 1;
  static constexpr uint32_t kOwnerAway = 2;
  static constexpr uint32_t kNeedsFullFence = 4;
  static constexpr uint32_t kLockFlags = kFirstRequestFlag - 1;

  [[gnu::noinline]] void WaitForRemoteUnlock() {
    Unlock();
    for (Backoff backoff; is_remote_locked();) backoff.Wait();
  }

  // Other threads read this cache line, so it is separate from the one that the
  // owner writes for every task. The release that clears kRemoteLocked pairs
  // with the acquires in TryLockFast, Lock and TryLockRemote. The release that
  // sets kOwnerAway pairs with the acquire in TryLockRemote.
  alignas(kCacheLineBytes) Atomic<uint32_t> flags_;
  const bool needs_full_fence_;
  // The releases in Unlock and UnlockFast pair with the acquire in
  // TryLockRemote.
  alignas(kCacheLineBytes) Atomic<bool> owner_inside_{false};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SYNC_ASYMMETRIC_LOCK_H_
