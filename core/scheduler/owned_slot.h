// A WorkerSlot as its owner sees it. Only the components of that Worker are
// given this type; every other thread has a WorkerSlot.
#ifndef TAKEAWAY_CORE_SCHEDULER_OWNED_SLOT_H_
#define TAKEAWAY_CORE_SCHEDULER_OWNED_SLOT_H_

#include <cassert>
#include <cstdint>

#include "core/platform/thread.h"
#include "core/scheduler/worker_slot.h"

namespace takeaway {

class OwnedSlot : public WorkerSlot {
 public:
  // The owner's access to its WorkerCore.
  class Guard {
   public:
    explicit Guard(OwnedSlot& slot)
        : slot_(slot), requests_(slot.lock().Lock()) {}
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      if (is_locked_) Unlock();
    }

    WorkerCore& operator*() const {
      assert(is_locked_);
      return slot_.core();
    }
    WorkerCore* operator->() const { return &**this; }
    // Whether one of `requests` was set when the lock was taken.
    bool had_request(uint32_t requests) const {
      return (requests_ & requests) != 0;
    }

    void Unlock() {
      assert(is_locked_);
      is_locked_ = false;
      slot_.lock().Unlock();
    }
    // Saves the next thief its process fence.
    void UnlockAndMarkAway() {
      slot_.lock().MarkOwnerAway();
      Unlock();
    }
    // Yields the processor with the lock released.
    void YieldUnlocked() {
      UnlockAndMarkAway();
      YieldCpu();
      slot_.lock().Lock();
      is_locked_ = true;
    }

   private:
    OwnedSlot& slot_;
    const uint32_t requests_;
    bool is_locked_ = true;
  };

  using WorkerSlot::WorkerSlot;

  Guard Lock() { return Guard(*this); }

  // For the per-task paths. Returns null, with the lock released, if one of
  // `requests` is set or the lock needs its slow path.
  [[gnu::always_inline]] LocalQueue* TryLockFast(uint32_t requests) {
    if (lock().TryLockFast(requests)) [[likely]] {
      return &core().queue();
    }
    UnlockFast();
    return nullptr;
  }
  [[gnu::always_inline]] void UnlockFast() { lock().UnlockFast(); }

  // Call before acting on `requests`, so that none posted later is lost.
  void ClearRequests(uint32_t requests) { lock().ClearFlags(requests); }

  using WorkerSlot::metrics;
  using WorkerSlot::PrefetchStealBuffer;
  using WorkerSlot::ReleaseOwnership;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_OWNED_SLOT_H_
